"""The interactive documentation works under the content security policy, as it stands when it opens."""

from playwright.sync_api import expect


def test_a_table_can_be_uploaded_and_an_example_run(playground, server_url):
    page = playground.page
    page.goto(f"{server_url}/docs")

    upload = page.locator("#operations-Datasets-upload")
    upload.locator(".opblock-summary-control").click()
    table = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"x,y\n1,2\n2,4\n3,7\n"}
    upload.locator("input[type=file]").set_input_files(table)
    upload.get_by_role("button", name="Execute").click()
    expect(upload.locator(".live-responses-table")).to_contain_text('"rows": 3')

    run = page.locator("#operations-Runs-run")
    run.locator(".opblock-summary-control").click()
    run.get_by_role("button", name="Execute").click()
    expect(run.locator(".live-responses-table")).to_contain_text('"steps": 100')
