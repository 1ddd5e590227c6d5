def test_a_small_dataset_comes_back_as_data_with_the_same_id(client):
    text = "day,town,size\n2024-01-02,Bath,1.5\n2024-01-05,York,\n2024-02-01,Bath,3\n2024-02-09,York,4\n"
    uploaded = client.post("/datasets", files={"file": text.encode()}).json()
    data = client.post("/tables", json={"dataset": uploaded["id"]}).json()["data"]
    assert data["size"] == [1.5, None, 3, 4] and data["day"][0] == "2024-01-02"
    inline = client.post("/tables", json={"data": data}).json()
    assert (inline["id"], inline["columns"]) == (uploaded["id"], uploaded["columns"])


def test_a_large_dataset_is_only_described(client):
    answer = client.post("/tables", json={"dataset": "many_rows"}).json()
    assert (answer["rows"], answer["data"]) == (100_000, None)


def test_exactly_one_source_is_needed(client):
    bodies = [{}, {"dataset": "line", "data": {"x": [1]}}, {"dataset": "absent"}]
    assert [client.post("/tables", json=body).status_code for body in bodies] == [422, 422, 404]
