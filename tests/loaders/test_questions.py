import pytest

from sensegraph import InputError
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.questions import read_questions

ASKED = [("Ada", "born in", None), (None, "born in", "Ulm"), ("Ada", None, "Ulm")]


def cells(path):
    return [row for _, row in read_questions(InputFile(path))]


@pytest.mark.parametrize(
    "content",
    [
        "Ada\tborn in\n\tborn in\tUlm\nAda\t\tUlm\n",
        "Ada,born in,?\r\n\r\n?,born in,Ulm\r\n,,\r\nAda,?,Ulm",
        "\ufeffHead;Relation;Tail\nAda;born in;\n;born in;Ulm\n Ada ; ? ; Ulm \n",
        "My questions\n\nobject,predicate,subject,note\n,born in,Ada,x\nUlm,born in,,y\nUlm,,Ada,z\n",
        '# Asked on Monday\n"Ada"|"born in"|""\n?|born in|Ulm\nAda||Ulm\n',
    ],
)
def test_a_table_is_read_however_it_was_saved(write, content):
    assert cells(write("asked", content)) == ASKED


def test_a_list_of_names_keeps_its_commas(write):
    assert cells(write("asked", "name\nParis, Texas\nUlm\n")) == [
        ("Paris, Texas", None, None),
        ("Ulm", None, None),
    ]


@pytest.mark.parametrize(
    ("content", "message"), [('{"head": "Ada"}\n', "not a table"), ("a\tb\tc\td\n", "at most 3 columns")]
)
def test_another_kind_of_file_is_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        cells(write("asked", content))
