"""The lessons as a class meets them."""

import subprocess
import sys

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

NASTY = "<img src=x onerror=alert(1)>{{7*7}}$x^"
OWN = f"""
title: "{NASTY}"
intro: "<script>alert(1)</script> ![a](http://localhost/a.png)"
predict: How far is it?
try: Look.
answer: It is $far.
scenario: distance
view: {{at: [5, 10], ap: AP1, show: [budget]}}
numbers: {{far: {{measure: distance, receiver.height_m: 2.5}}}}
"""


@pytest.fixture(scope="module")
def own_lessons():
    return {"own.yaml": OWN}


def move_a_slider(page):
    """To the last step of the first slider that is not its own; the pictures must follow."""
    start = page.locator("#frame").inner_html()
    page.locator(".steps").first.locator("button:not(.current)").last.click()
    page.wait_for_function(
        "start => document.getElementById('frame').innerHTML != start", arg=start
    )
    assert page.locator("figure").count() == 4
    page.evaluate("Promise.all([...document.images].map((image) => image.decode()))")


def test_every_lesson_opens_answers_and_fits_the_screen(page, address):
    page.goto(f"{address}/lessons")
    expect(page.locator(".cards a")).to_have_count(11)
    for number in range(1, 11):
        page.goto(f"{address}/lessons/{number}")
        move_a_slider(page)
        expect(page.locator(".answer li").first).to_be_hidden()
        page.click("summary")
        expect(page.locator(".answer li").first).to_be_visible()
        assert "$" not in page.inner_text("article")
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_the_floor_plan_starts_from_the_sliders_at_each_visit(page, address):
    page.goto(f"{address}/lessons/4")
    page.get_by_role("button", name="16", exact=True).click()
    page.get_by_role("button", name="Rayleigh").click()
    page.wait_for_selector("#frame[data-position='2-1']")
    error_m = page.locator("dd").last.inner_text().split()[0]
    page.get_by_text("Edit this building").click()
    for carried in ("scans averaged: 16", "rayleigh"):
        expect(page.locator(".knobs")).to_contain_text(carried)
    for button in ("Score", "Score it"):
        page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator(".summary td").nth(1)).to_have_text(error_m)

    undo = page.get_by_role("button", name="Undo")
    page.get_by_role("switch", name="Shadowing").click()
    expect(undo).to_be_enabled()
    page.reload()
    expect(page.get_by_role("switch", name="Shadowing")).not_to_be_checked()
    page.goto(f"{address}/lessons/4")
    page.get_by_role("button", name="16", exact=True).click()
    page.get_by_role("button", name="Rayleigh").click()
    page.get_by_text("Edit this building").click()
    expect(page.get_by_role("switch", name="Shadowing")).to_be_checked()


def test_a_wall_of_the_lesson_costs_the_same_on_the_floor_plan(page, address):
    page.goto(f"{address}/lessons/2")
    move_a_slider(page)
    at_6_ghz = page.locator("dd").nth(2).inner_text().replace("−", "-").split()[0]
    page.get_by_text("Edit this building").click()
    expect(page.locator(".budget")).to_contain_text(at_6_ghz)


def test_a_lecturers_own_lesson_needs_no_python_and_stays_text(page, address):
    page.goto(f"{address}/lessons/11")
    expect(page.locator("h1")).to_have_text(f"11 {NASTY}")
    expect(page.locator(".intro")).to_contain_text("<script>alert(1)</script>")
    expect(page.locator(".answer")).to_contain_text("It is 5.00 m.")


def test_every_handout_works_from_disk_and_holds_no_answer(page, tmp_path):
    command = [sys.executable, "-m", "wallwave", "lab", "--export", tmp_path, "--seed", "5"]
    subprocess.run(command, check=True)
    page.goto((tmp_path / "answer-key.html").as_uri())
    answers = page.locator(".answer > p:last-child").all_inner_texts()
    page.goto((tmp_path / "handout" / "index.html").as_uri())
    links = page.locator(".cards a").evaluate_all("links => links.map((link) => link.href)")
    assert len(links) == 10 and len(answers) >= 7
    for link in links:
        page.goto(link)
        move_a_slider(page)
        text = " ".join(page.text_content("article").split())
        assert not any(" ".join(answer.split()) in text for answer in answers)
