import io
import json
from collections import Counter

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from patternbench import Task
from patternbench.suites.task import fair_order

CLEAN = [("What, exactly, is 6 × 7?", "42"), ("中国的首都？", "北京")]
ROWS = '"What, exactly, is 6 × 7?",42\n中国的首都？,北京\n'
RECORDS = [{"input": input, "expected": expected} for input, expected in CLEAN]


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def read(bench, name, content, *flags):
    ran = bench.record(
        bench.write(name, content if isinstance(content, bytes) else content.encode()),
        "single",
        *flags,
    )
    traces = sorted(ran.traces, key=lambda trace: trace["position"])
    return [(trace["turns"][0]["input"], trace["expected"]) for trace in traces]


SAVED = {
    "clean.csv": f"input,expected\n{ROWS}",
    "bom-crlf.CSV": f"\ufeffinput,expected\n{ROWS}".replace("\n", "\r\n"),
    "title.csv": f"Questions\nExported today, by the team\n\nInput ,EXPECTED\n\n{ROWS},\n\n",
    "total.csv": f"input,expected\n{ROWS}Total,42\n",
    "usual-names.csv": f"Question,Answer\n{ROWS}",
    "semicolons.csv": "sep=;\nprompt;target;\nWhat, exactly, is 6 × 7?;42;\n中国的首都？;北京;\n",
    "tabs.tsv": "label\ttext\n42\tWhat, exactly, is 6 × 7?\n北京\t中国的首都？\n",
    "unicode.txt": "input\texpected\nWhat, exactly, is 6 × 7?\t42\n中国的首都？\t北京\n".encode(
        "utf-16"
    ),
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "tasks": RECORDS}),
    "book.xlsx": workbook(
        Notes=[["Read me"]],
        Tasks=[
            ["Title"],
            [],
            [None, "Input", "Expected"],
            [None, CLEAN[0][0], 42],
            [],
            [None, *CLEAN[1]],
        ],
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_same_tasks(bench, name):
    assert read(bench, name, SAVED[name]) == CLEAN


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_cells_stay_the_text_that_they_are(bench, suffix):
    cells = ["007", "N/A", "None", "12345678901234567890", "1e5", "{braces} <|endoftext|>"]
    rows = [["id", "input", "expected"], *([cell] * 3 for cell in cells)]
    content = workbook(S=rows) if suffix == "xlsx" else "\n".join(map(",".join, rows))
    assert read(bench, f"t.{suffix}", content) == [(cell, cell) for cell in cells]
    assert [row["task"] for row in bench("run", f"t.{suffix}").rows] == cells


def test_a_line_separator_inside_a_string_is_one_record(bench):
    assert read(bench, "t.jsonl", '{"input": "a\u2028b", "expected": 0}') == [("a\u2028b", "0")]


def test_a_tsv_without_quoting_keeps_its_quotes(bench):
    assert read(bench, "t.tsv", 'input\texpected\n"Hi" means what?\thello') == [
        ('"Hi" means what?', "hello")
    ]


def test_decimal_commas_are_read(bench):
    assert read(bench, "t.csv", "input;expected\na;3,5\nb;1.250,75") == [
        ("a", "3.5"),
        ("b", "1250.75"),
    ]


@pytest.mark.parametrize(
    ("name", "cells", "read_as"),
    [
        ("t.tsv", ["3,5", "4-"], ["3.5", "-4"]),
        ("t.csv", ['"1,250.5"', "7"], ["1250.5", "7"]),
        ("t.csv", ["(1)", "none"], ["(1)", "none"]),
    ],
)
def test_a_spreadsheets_numbers_are_read_in_a_column_of_numbers(bench, name, cells, read_as):
    mark = "\t" if name == "t.tsv" else ","
    lines = [f"input{mark}expected", *(f"q{n}{mark}{cell}" for n, cell in enumerate(cells))]
    assert [expected for _, expected in read(bench, name, "\n".join(lines))] == read_as


def test_flags_name_the_columns(bench):
    flags = "--input-column", "Ticket Body", "--expected-column", "category"
    assert read(bench, "t.csv", "ticket_body,answer,category\nhi,x,y", *flags) == [("hi", "y")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "t.csv",
            "question,prompt,answer\na,b,c",
            "question, prompt, answer. Name one with --input-column",
        ),
        ("t.csv", "text,answer,label\na,b,c", "answer and label could each be the expected column"),
        ("t.csv", "a,b\n1,2", "The columns are: a, b"),
        ("t.csv", "input,expected\n", "no rows"),
        ("t.csv", "", "no rows"),
        ("t.csv", "input,expected\na,1\nb, c,2", "line 3: 3 cells under 2"),
        ("t.csv", 'input,expected\n"a,1\nb,2', "line 2: a quote is not closed"),
        ("t.csv", "input,expected\na,1\n,2", "line 3: the column 'input' is empty"),
        ("t.csv", "input,expected\na,1\nb,", "line 3: no expected answer"),
        (
            "t.csv",
            "id,input,expected\nx,a,1\nx,b,2",
            "line 3: the id 'x' is already used on line 2",
        ),
        ("t.csv", "input,expected\na,(4)", "may or may not be negative"),
        ("t.csv", "input;expected\na;1.250", "may or may not be thousands"),
        ("t.csv", "input,expected\ncafé,1".encode("cp1252"), "line 2: the text is not UTF-8"),
        ("t.jsonl", '{"input": "a", "expected": 1}\n{"input": ', "line 2: not valid JSON"),
        (
            "t.jsonl",
            '{"input": "a", "expected": 1}\n"text"',
            "line 2: a task must be a JSON object",
        ),
        (
            "t.jsonl",
            json.dumps({"input": "a" * 2_000_001, "expected": 1}),
            "over 2,000,000 characters",
        ),
        ("t.json", "[" * 100_000, "too long or too deep"),
        ("t.xlsx", "not a workbook", "not a readable xlsx"),
        (
            "t.xlsx",
            workbook(A=[["input", "expected"]], B=[["input", "expected"]]),
            "the sheets A, B all fit",
        ),
        ("t.pdf", "x", "save it as one of"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_gets_a_message_that_names_the_place(bench, server, name, content, message):
    ran = bench.record(bench.write(name, content), status=2)
    assert name in ran.text and message in ran.text
    assert not server.asked and len(list(bench.folder.iterdir())) == 1


def test_a_file_past_the_size_limit_is_refused(bench):
    with (bench.folder / "t.csv").open("wb") as file:
        file.truncate(200_000_001)
    assert "over the limit of 200 MB" in bench.record("t.csv", status=2).text


def test_other_columns_become_tags(bench):
    rows = 'input,expected,team,note,tags\na,42,x,one,"p, q"\nb,1,x,two,p\nc,1,y,three,'
    by_tag = bench.record(bench.write("t.csv", rows)).pattern("single")["by_tag"]
    assert by_tag == {"p": [0.5, 2], "q": [1, 1], "team=x": [0.5, 2], "team=y": [0, 1]}


def test_limit_takes_a_fair_mix_of_a_sorted_file_and_raising_it_keeps_the_calls(bench, server):
    tasks = bench.tasks(
        *({"input": f"{label}{n}", "expected": label} for label in "abc" for n in range(20))
    )
    assert Counter(
        trace["expected"] for trace in bench.record(tasks, "single", "--limit", 6).traces
    ) == Counter("aabbcc")
    bench.record(tasks, "single", "--limit", 9)
    assert server.calls == 9


@given(st.lists(st.sampled_from("aaabbc"), min_size=1, max_size=60), st.randoms())
def test_every_prefix_is_in_proportion_whatever_the_files_order(labels, rng):
    tasks = [Task(str(n), "input", label) for n, label in enumerate(labels)]
    order = fair_order(tasks, lambda task: task.expected)
    assert fair_order(rng.sample(tasks, len(tasks)), lambda task: task.expected) == order
    for size in range(len(tasks)):
        for label, count in Counter(labels).items():
            taken = sum(task.expected == label for task in order[:size])
            assert abs(taken - size * count / len(tasks)) <= 2


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("gsm8k-200.jsonl", "200 tasks, 9 patterns, graded by number"),
        ("banking77-6-intents.csv", "are 6 labels"),
    ],
)
def test_public_data_sets_open_as_they_are(bench, public_data, name, found):
    assert found in bench("check", public_data / name).text
