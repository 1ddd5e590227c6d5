"""Bringing in a table, and choosing what to fit."""

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

GENERATOR = np.random.default_rng(5)
AREA, AGE = GENERATOR.uniform(30, 200, 40).round(1), GENERATOR.uniform(0, 50, 40).round(1)
PRICE = (20 + 3 * AREA - 2 * AGE + GENERATOR.normal(0, 9, 40)).round(2)
ONE_RUN = {"problem": {"kind": "regression", "dataset": "line"}, "methods": [{}], "stop": {"max_steps": 300}}


def text_of(separator=",", **columns):
    return "\n".join(separator.join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])


def choose(playground, text, name="flats.csv"):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    with playground.page.expect_response("**/api/v1/datasets"):
        playground.page.get_by_label("Table file").set_input_files(file)
    return playground.settle().page


def transfer(playground, event, text, endpoint="datasets"):
    """Drops a file, or pastes text, on the page."""
    with playground.page.expect_response(f"**/api/v1/{endpoint}"):
        playground.page.evaluate(
            """([event, text]) => {
                const data = new DataTransfer(), options = { bubbles: true, cancelable: true };
                if (event === "drop") data.items.add(new File([text], "dropped.csv"));
                else data.setData("text/plain", text);
                (document.querySelector("dialog") ?? document.body).dispatchEvent(event === "drop"
                    ? new DragEvent(event, { ...options, dataTransfer: data })
                    : new ClipboardEvent(event, { ...options, clipboardData: data }));
            }""",
            [event, text],
        )
    return playground.settle()


def slope_of(trace):
    return np.polyfit(trace["x"], trace["y"], 1)[0]


def test_an_upload_with_mini_batches_and_step_decay_draws_the_path_of_the_api(playground, client):
    page = choose(playground.open(ONE_RUN), text_of(area=AREA, price=PRICE))
    page.get_by_label("Variant").select_option("minibatch")
    page.get_by_label("Schedule").select_option("step")
    sent = playground.settle().last_sent()
    [method] = sent["methods"]
    assert (method["variant"], method["schedule"]["name"]) == ("minibatch", "step")
    [run] = client.post("/comparisons", json=sent).json()["runs"]
    assert (run["fit"]["rows_used"], run["steps_per_epoch"]) == (40, 2)
    np.testing.assert_allclose(playground.paths()[0], run["trajectory"]["params"], rtol=1e-12)
    [rows] = playground.traces("#fit .under", "rows")
    assert (rows["x"], rows["y"]) == (AREA.tolist(), PRICE.tolist())
    fit, exact = (playground.traces("#fit .over", role)[0] for role in ("fit", "exact"))
    assert slope_of(fit) == pytest.approx(run["fit"]["coefficients"]["area"])
    assert slope_of(exact) == pytest.approx(np.polyfit(AREA, PRICE, 1)[0])


def test_a_file_dropped_on_the_function_tab_is_previewed_and_its_columns_can_be_chosen(playground):
    ages = ["?", *AGE[1:]]
    page = transfer(playground.open(), "drop", "Flats\n\n" + text_of(area=AREA, age=ages, price=PRICE)).page
    card = page.locator("#table-card")
    expect(card).to_contain_text("dropped.csv40 rows × 3 columns")
    expect(card.locator("th").nth(1)).to_have_text("agenumber, 1 missing")
    expect(card.get_by_label("Notes")).to_be_visible()
    page.get_by_role("checkbox", name="area").uncheck()
    assert playground.settle().last_sent()["problem"]["features"] == ["age"]
    page.get_by_label("Target").select_option("age")
    assert playground.settle().last_sent()["problem"]["target"] == "age"
    expect(page.get_by_role("checkbox", name="price")).to_be_checked()
    expect(page.locator("#refusal")).to_be_empty()


def test_pasted_cells_travel_in_the_link(playground, new_playground):
    transfer(playground.open(ONE_RUN), "paste", "x\ty\n0,5\t2\n1,5\t4\n4\t9\n")
    linked = playground.linked()
    assert linked["request"]["problem"]["data"] == {"x": [0.5, 1.5, 4], "y": [2, 4, 9]}
    other = new_playground().open(**linked)
    expect(other.page.locator("#table-card")).to_contain_text("Pasted cells3 rows")
    assert slope_of(other.traces("#fit .over", "exact")[0]) == pytest.approx(2)


def test_an_ambiguous_file_leads_to_the_override_that_settles_it(playground):
    page = choose(playground.open(ONE_RUN), "x\ty\n1,000\t2\n2,000\t4\n3,500\t7\n")
    expect(page.locator("dialog .error")).to_contain_text("1,000")
    expect(page.get_by_label("Decimal mark")).to_be_focused()
    assert playground.last_sent()["problem"]["dataset"] == "line"
    for mark, slope in ((",", 2), (".", 0.002)):
        page.get_by_label("Decimal mark").select_option(mark)
        assert slope_of(playground.settle().traces("#fit .over", "exact")[0]) == pytest.approx(slope)
    expect(page.locator("dialog .error")).to_be_empty()


def test_another_sheet_of_a_workbook_gets_the_model_that_suits_it(playground, tmp_path):
    workbook = openpyxl.Workbook()
    sheets = {"flats": ("area", "price", PRICE), "sales": ("size", "sold", np.where(AGE < 20, "yes", "no"))}
    for title, (feature, target, values) in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in [(feature, target), *zip(AREA.tolist(), values.tolist(), strict=True)]:
            sheet.append(row)
    workbook.save(tmp_path / "book.xlsx")
    page = playground.open(ONE_RUN).page
    page.get_by_label("Table file").set_input_files(tmp_path / "book.xlsx")
    expect(page.get_by_label("Target")).to_have_value("price")
    page.get_by_role("button", name="Details").click()
    page.get_by_label("Sheet").select_option("sales")
    expect(page.get_by_label("Target")).to_have_value("sold")
    expect(page.get_by_label("Model", exact=True)).to_have_value("logistic")


def test_a_file_that_is_no_table_is_refused_and_nothing_is_lost(playground):
    page = choose(playground.open(ONE_RUN), "%PDF-1.7\0\0\0")
    expect(page.locator("dialog .error")).not_to_be_empty()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Details").click()
    expect(page.locator("dialog")).to_contain_text("The first 20 of 60 rows")
    assert playground.last_sent() == ONE_RUN


def test_an_upload_shows_its_progress_and_can_be_cancelled(playground):
    page = playground.open(ONE_RUN).page
    held = []
    page.route("**/api/v1/datasets", lambda route: held.append(route))
    file = {"name": "slow.csv", "mimeType": "text/csv", "buffer": b"1,2\n3,4"}
    page.get_by_label("Table file").set_input_files(file)
    expect(page.get_by_role("progressbar", name="slow.csv")).to_be_visible()
    page.locator("#upload").get_by_label("Cancel").click()
    expect(page.locator("#upload")).to_be_hidden()
    for route in held:
        route.abort()
    assert playground.last_sent() == ONE_RUN


def test_a_link_to_an_absent_dataset_keeps_its_settings_until_the_file_arrives(playground, client, server):
    text = text_of(size=AREA, rent=PRICE)
    dataset = client.post("/datasets", files={"file": text.encode()}).json()["id"]
    next(server.data_dir.glob(f"{dataset}.*")).unlink()
    request = {
        "problem": {"kind": "regression", "dataset": dataset, "target": "size", "loss": "half_mse"},
        "methods": [{"optimizer": {"name": "momentum"}, "learning_rate": 0.125}],
        "start": [1, 2],
    }
    page = playground.open(request, {"data": {"file": {"id": dataset, "name": "rents.csv"}}}).page
    expect(page.locator("#table-card")).to_contain_text("this server doesn't have (rents.csv)")
    choose(playground, text)
    assert playground.last_sent() == request
    assert playground.paths()[0][0] == [1, 2]
    expect(page.locator("#table-card .error")).to_be_empty()


def test_a_typed_model_is_echoed_and_fitted(playground):
    x = np.linspace(0.25, 5, 20)
    page = choose(playground.open(ONE_RUN), text_of(**{"time (s)": x, "y": 2 * (1 - np.exp(-0.7 * x))}))
    page.get_by_label("Model", exact=True).select_option("formula")
    box = page.get_by_label("Model formula")
    expect(box).to_have_value("w0 + w1 `time (s)`")
    box.fill("a(1 - exp(-b `time (s)`")
    expect(box).to_have_attribute("aria-invalid", "true")
    box.fill("a(1 - exp(-b `time (s)`))")
    expect(page.locator("#data-pane .echo")).to_contain_text("time")
    assert playground.settle().paths()[0][-1] == pytest.approx([2, 0.7], abs=0.01)


def test_the_scaling_switch_sets_both_outcomes_side_by_side(playground, client):
    request = {**ONE_RUN, "stop": {"max_steps": 50, "converged": True}, "start": [1, 1]}
    page = playground.open(request).page
    [scaled] = client.post("/comparisons", json=request).json()["runs"]
    page.get_by_role("switch").uncheck()
    assert playground.settle().last_sent()["problem"]["scaling"] == "none"
    outcomes = page.locator("#scaling-outcomes dd")
    expect(outcomes.first).to_have_text(f"{scaled['steps']} steps, condition number 1")
    expect(outcomes.last).to_contain_text("not there after 50 steps")
    page.get_by_role("switch").check()
    assert playground.settle().last_sent() == request


def test_new_rows_are_predicted_when_typed_or_pasted(playground):
    page = choose(playground.open(ONE_RUN), text_of(area=AREA, age=AGE, price=PRICE))
    weights = np.linalg.lstsq(np.column_stack([np.ones(40), AREA, AGE]), PRICE)[0]
    closed_form = page.locator("dialog tbody td:last-child")
    page.get_by_role("button", name="Predict new rows").click()
    page.get_by_label("Predict with").select_option(label="exact solution")
    page.get_by_label("area, row 1").fill("100")
    page.get_by_label("age, row 1").fill("10")
    expect(closed_form).to_have_text(f"{weights @ [1, 100, 10]:.6g}")
    transfer(playground, "paste", "age\tarea\n1\t50\n2\t70\n", "predictions")
    expect(closed_form).to_have_text([f"{weights @ row:.6g}" for row in ([1, 50, 1], [1, 70, 2])])


def test_names_and_cells_stay_text(playground):
    name = "<a href=x>%{y}</a>"
    page = choose(playground.open(ONE_RUN), text_of(**{name: AREA, "=1+1": PRICE}), "<img src=x>.csv")
    expect(page.locator("#fit .under .xtitle")).to_have_text(name)
    expect(page.locator("#table-card b")).to_have_text("<img src=x>.csv")
    page.get_by_role("button", name="Coefficients").click()
    expect(page.locator(".coefficients")).to_contain_text(name)
    page.get_by_role("button", name="Predict new rows").click()
    expect(page.locator("dialog th").first).to_have_text(name)
    assert page.locator("main a, main img, dialog a").count() == 0


def test_an_upload_runs_until_it_converges_and_another_model_is_limited_again(playground):
    page = choose(playground.open(), text_of(area=AREA, rooms=(AREA / 30 + AGE / 99).round(2), price=PRICE))
    expect(page.locator('#verdicts [data-code="minimum"]')).to_have_count(3)
    assert playground.traces("#curves")[0]["x"][-1] > 500
    page.get_by_label("Model", exact=True).select_option("network")
    assert playground.settle().last_sent()["stop"]["max_steps"] == 500


def test_ambiguous_dates_lead_to_the_date_order(playground):
    page = choose(playground.open(ONE_RUN), "day,n,y\n03/01/2024,5,1\n04/02/2024,3,5\n01/07/2024,9,2\n")
    page.get_by_role("button", name="Set the date order").click()
    expect(page.get_by_label("Date order")).to_be_focused()
    page.get_by_label("Date order").select_option("dmy")
    expect(page.locator("dialog tbody td").first).to_have_text("2024-01-03")
    expect(page.get_by_label("Date order")).to_be_visible()


def test_a_header_line_holds_for_its_own_sheet(playground, tmp_path):
    workbook = openpyxl.Workbook()
    for title, above in (("titled", [["Survey"], ["Spring"]]), ("plain", [])):
        sheet = workbook.create_sheet(title)
        for row in [*above, [title, "y"], *([x, x * x] for x in range(6))]:
            sheet.append(row)
    workbook.save(tmp_path / "book.xlsx")
    page = playground.open(ONE_RUN).page
    page.get_by_label("Table file").set_input_files(tmp_path / "book.xlsx")
    expect(page.locator("#table-card b")).to_have_text("book.xlsx")
    page.get_by_role("button", name="Details").click()
    page.get_by_label("Header line").fill("4")
    page.keyboard.press("Tab")
    expect(page.locator("dialog tbody tr")).to_have_count(5)
    page.get_by_label("Sheet").select_option("plain")
    expect(page.locator("dialog th").first).to_contain_text("plain")
    expect(page.locator("dialog tbody tr")).to_have_count(6)
    expect(page.get_by_label("Header line")).to_have_value("")


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_after_a_reload_each_sender_has_only_their_own_notes(playground, new_playground, event):
    cells = f"{event}\t2020\n1\t2.5\n2\t4.5\n4\t9\n"
    transfer(playground.open(ONE_RUN), event, "Marks of Hong Gildong\n\n" + cells)
    second = transfer(new_playground().open(ONE_RUN), event, "Spring term\n\n" + cells)
    assert "Gildong" not in str(playground.linked())
    for sender, own, other in ((playground, "Gildong", "Spring"), (second, "Spring", "Gildong")):
        sender.linked()
        sender.page.reload()
        expect(sender.page.locator("#table-card")).to_contain_text(own)
        expect(sender.page.locator("#table-card")).not_to_contain_text(other)


def test_one_click_leaves_a_far_off_value_out(playground):
    temp = [*range(10, 24), -200, -200]
    page = choose(playground.open(ONE_RUN), text_of(temp=temp, y=[*range(20, 48, 2), 30, 31]))
    leave_out = page.get_by_label("Leave out −200 in temp")
    leave_out.check()
    assert slope_of(playground.settle().traces("#fit .over", "exact")[0]) == pytest.approx(2)
    assert playground.linked()["request"]["problem"]["missing"] == {"temp": [-200]}
    page.reload()
    expect(leave_out).to_be_checked()
    leave_out.uncheck()
    assert "missing" not in playground.settle().last_sent()["problem"]


def predicting(playground, predictor="exact solution"):
    playground.page.get_by_role("button", name="Predict new rows").click()
    playground.page.get_by_label("Predict with").select_option(label=predictor)
    return playground.page.locator("dialog tbody td:last-child")


def test_predictions_follow_the_tables_decimal_comma_and_keep_blank_rows(playground):
    page = choose(playground.open(ONE_RUN), "x;y\n1,234;2,468\n2,5;5\n4;8\n")
    answers = predicting(playground)
    expect(answers).to_have_text("2.468")
    page.get_by_label("x, row 1").fill("1,250")
    expect(answers).to_have_text("2.5")
    for text in ("1,5\r\n\r\n3\r\n", "n\tx\n7\t1,5\n\t\n8\t3\n", "x;n\n1,5;7\n\n3;8"):
        page.get_by_label("x, row 1").fill("0")
        expect(answers.first).not_to_have_text("3")
        transfer(playground, "paste", text, "predictions")
        expect(answers).to_have_text(["3", "–", "6"])


def test_predictions_take_and_give_dates(playground):
    data = {
        "start": ["2024-01-01", "2024-01-02", "2024-01-05"],
        "end": ["2024-01-11", "2024-01-12", "2024-01-15"],
    }
    page = playground.open({**ONE_RUN, "problem": {"kind": "regression", "data": data, "target": "end"}}).page
    answers = predicting(playground)
    expect(answers).to_have_text("2024-01-11")
    page.get_by_label("start, row 1").fill("2024")
    expect(page.locator("dialog .error")).to_contain_text("needs dates")


def test_predictions_name_their_quantity_and_an_unfinished_run(playground):
    model = {"name": "formula", "formula": "log(y) = a + b x"}
    problem = {"kind": "regression", "data": {"x": [1, 2, 3], "y": [2, 5, 9]}, "model": model}
    page = playground.open({**ONE_RUN, "problem": problem, "stop": {"max_steps": 2}, "start": [5, 5]}).page
    page.get_by_role("button", name="Predict new rows").click()
    expect(page.locator("dialog th").last).to_have_text("ln(y)")
    expect(page.locator("dialog")).to_contain_text("unfinished: it stopped after 2 steps")


def test_a_network_on_drawn_classes_classifies(playground):
    page = playground.open(ONE_RUN).page
    page.get_by_role("button", name="Draw points").click()
    page.get_by_role("button", name="Classes").click()
    playground.settle()
    page.get_by_label("Model", exact=True).select_option("network")
    assert playground.settle().last_sent()["problem"]["loss"] == "log_loss"
    page.get_by_role("button", name="Predict new rows").click()
    expect(page.locator("dialog tbody td:last-child")).to_contain_text("0 · P(1) =")


def test_a_networks_loss_follows_its_target(playground):
    page = choose(playground.open(ONE_RUN), text_of(area=AREA, price=PRICE, sold=(AGE < 20).astype(int)))
    page.get_by_label("Model", exact=True).select_option("network")
    assert playground.settle().last_sent()["problem"]["loss"] == "log_loss"
    page.get_by_label("Target").select_option("price")
    assert "loss" not in playground.settle().last_sent()["problem"]


def test_the_coefficients_of_a_cubic_in_years_reproduce_the_fit(playground):
    years = np.arange(1990, 2025)
    levels = 350 + 1.5 * (years - 1990) + 0.002 * (years - 2000) ** 3
    data, model = {"year": years.tolist(), "y": levels.tolist()}, {"name": "polynomial", "degree": 3}
    page = playground.open({**ONE_RUN, "problem": {"kind": "regression", "data": data, "model": model}}).page
    page.get_by_role("button", name="Coefficients").click()
    texts = page.locator(".coefficients tbody td:first-of-type").all_inner_texts()
    plain = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")
    shown = [float(text.replace("×10", "e").translate(plain)) for text in texts]
    assert np.polyval(shown[::-1], years) == pytest.approx(levels, abs=0.02)
