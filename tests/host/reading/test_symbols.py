def test_a_line_between_two_symbols_that_is_shorter_than_its_marker_is_shown(root, call):
    source = "def first():\n    pass\nx = 1\ndef second():\n    pass\n"
    (root / "a.py").write_text(source)
    assert call("file_read", path="a.py#first,second").text == source
