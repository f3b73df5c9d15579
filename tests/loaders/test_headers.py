import pandas as pd
import pytest

from sensegraph import InputError
from sensegraph.loaders import dispatch
from sensegraph.loaders.files import InputFile

FACT = ("Oslo", "in", "Norway")


@pytest.mark.parametrize(
    "content",
    [
        "source,target,type\nOslo,Norway,in",
        "Source,Target,Type,Id,Label,Weight\nOslo,Norway,Directed,0,in,1",
        "source,target,key,relation\nOslo,Norway,0,in",
        ":START_ID(City),type,:END_ID(Land),:TYPE\nOslo,big,Norway,in",
        "_start,_end,_type\nOslo,Norway,in",
        "head_id,head_label,relation_id,relation_label,tail_id,tail_label\n0,Oslo,0,in,1,Norway",
        "id\tnode1\tlabel\tnode2\tsource\ne1\tOslo\tin\tNorway\tatlas",
        "source,head,relation,tail\natlas,Oslo,in,Norway",
        "from,relation,to,source\nOslo,in,Norway,atlas",
        "Unnamed: 0,0,1,2\n0,Oslo,in,Norway",
        '"","V1","V2","V3"\n"1","Oslo","in","Norway"',
        "#source,target,type\nOslo,Norway,in",
        "# source target type\nOslo Norway in",
        "# source and target and type\nOslo in Norway",
        "#,head,relation,tail\n1,Oslo,in,Norway",
        "#city,link,country\nOslo,in,Norway",
        "Cities, 2020\nhead,relation,tail\nOslo,in,Norway\nHead,Relation,Tail",
        "head,relation,tail,note\nOslo,in,Norway,see\tthe atlas",
        "Cities\nhead;relation;tail;note\nOslo;in;Norway;see\tthe atlas",
        'Cities\nhead,relation,tail,note\nOslo,in,Norway,"see\tthe atlas"',
        "head, relation, tail\nhead\trelation\ttail\nOslo\tin\tNorway",
    ],
)
def test_the_usual_headers_are_understood(write, content):
    assert list(dispatch.read("triples", InputFile(write("t", content)))) == [FACT]


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("separator", ",\t ")
def test_a_frame_that_pandas_saved_is_read(write, index, separator):
    content = pd.DataFrame([FACT]).to_csv(sep=separator, index=index)
    if index and separator == " ":  # Between spaces, nothing shows the index's empty name.
        content = "index" + content
    assert list(dispatch.read("triples", InputFile(write("t", content)))) == [FACT]


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        (
            "triples",
            "sku,brand,category\nA1,Acme,Tools",
            r"3 columns \(sku, brand, category\).*each attribute",
        ),
        ("triples", "sku,brand,category,price\nA1,Acme,Tools,3", "4 columns"),
        ("triples", "0,1,2,3\nOslo,in,Norway,x", "4 columns"),
        ("triples", "source,target,weight\na,b,1", "use `load links`"),
        ("triples", "source,target\na,b", "use `load links`"),
        ("triples", "Source,Target,Type\na,b,Directed", "Gephi's direction"),
        ("triples", "Ware,Marke,Gruppe\n" + "".join(f"W{n},Acme,G{n}\n" for n in range(10)), "3 columns"),
        ("titles", "mid,name\n/m/01,Ada", "use `load names`"),
        ("names", "customer_id,company\n17,Acme", "needs mid, name"),
    ],
)
def test_an_unknown_header_is_refused_with_what_it_looks_like(write, kind, content, message):
    with pytest.raises(
        InputError, match=f"line 1 is a header of .*{message}|line 1 is a header of {message}"
    ):
        list(dispatch.read(kind, InputFile(write("t", content))))


@pytest.mark.parametrize(
    ("kind", "content", "warns"),
    [
        ("triples", "ann,knows,bob\ncy,likes,di", False),
        ("triples", "person,type,class\ndog,type,animal", False),
        ("triples", "head,relation,tail\nsku,brand,category\nA1,Acme,Tools", False),
        ("triples", "0,1,2\n3,1,4", True),
        ("triples", "Ware,Marke,Gruppe\nW1,Acme,Zangen\nW2,Bolt,Feilen", True),
        ("links", "Country,City\nOslo,Norway", True),
        ("links", "Sun,Moon\nPage,Target", False),
    ],
)
def test_a_first_row_that_may_be_data_is_loaded(write, kind, content, warns):
    file = InputFile(write("t", content))
    assert list(dispatch.read(kind, file)) == [
        tuple(line.split(",")) for line in content.split("\n")[-3:] if "tail" not in line
    ]
    assert ["line 1: " in warning and "may be a header" in warning for warning in file.warnings] == [
        True
    ] * warns


def test_what_is_around_the_rows_is_counted(write):
    file = InputFile(write("t", "# x\nCities\nh,r,t,note,by\nOslo,in,Norway,a,b\nh,r,t,note,by\n"))
    assert list(dispatch.read("triples", file)) == [FACT]
    assert file.left_out == {
        "comment lines": 1,
        "lines above the header": 1,
        "other columns (note, by)": 2,
        "repeated headers": 1,
    }
