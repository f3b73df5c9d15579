from sensegraph.captions import arrow, path_line


def test_each_arrow_points_the_way_that_its_edge_does():
    arrows = [arrow("directed by", backward=False), arrow("produced by", backward=True)]
    assert path_line(["Jaws", "Spielberg", "E.T."], arrows) == (
        "Jaws -[directed by]-> Spielberg <-[produced by]- E.T."
    )


def test_a_path_of_no_edges_is_its_one_name():
    assert path_line(["Jaws"], []) == "Jaws"
