import csv
import io
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earned.errors import UserError
from earned.importers import parquet

CLEAN = 'model,arm,run_id,case_id,reply\nm,T1,7,s01-pass,"déjà, ""fait""\nok"\nm,T1,7,s01-fail,\n'
FIELDS = ("model", "arm", "run_id", "case_id", "reply")
EXPECTED = [("m", "T1", "7", "s01-pass", 'déjà, "fait"\nok'), ("m", "T1", "7", "s01-fail", "")]
SAVED = {
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "no final newline": CLEAN.rstrip("\n").encode(),
    "blank rows": (CLEAN.replace("reply\n", "reply\n\n,,,,\n") + "\n \n").encode(),
    "semicolons": CLEAN.replace(",", ";").replace("à;", "à,").encode(),
    "tabs": CLEAN.replace(",", "\t").replace("à\t", "à,").encode(),
    "title": ('sep=,\n"My results, October"\n\n' + CLEAN).encode(),
    "other headers": CLEAN.replace(
        "model,arm,run_id,case_id,reply", "Model,ARM,Run ID,caseId,Response"
    ).encode(),
    "missing values": CLEAN.replace("model,", "error,model,").replace("\nm,", "\nNA,m,").encode(),
    "padded and numeric ids": CLEAN.replace("m,T1,7,", " m ,T1 ,7.0, ").encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_as_people_save_it_gives_the_same_replies(study, tmp_path, saved):
    (tmp_path / "in.csv").write_bytes(SAVED[saved])
    study.add(tmp_path / "in.csv")
    assert study.fields(*FIELDS) == EXPECTED


def test_a_last_row_of_totals_is_refused_and_an_item_of_that_name_is_not(blank, saved):
    with pytest.raises(UserError, match=r"in\.csv:3: looks like a row of totals"):
        blank.add(saved("in.csv", "model,item,score\nm,1,1\nTotal,1,1\n"))
    blank.add(saved("in.csv", "item,model,score\nsum,a,1\nsum,b,0\n"))
    assert blank.fields("model", "case_id") == [("a", "sum"), ("b", "sum")]


TEXTS = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\r\0") | st.sampled_from(',;"\t\n ')
)


@settings(max_examples=30)
@given(
    st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-16"])
)
def test_any_reply_comes_through_a_table_unchanged(new_study, texts, separator, encoding):
    study, table = new_study(), io.StringIO()
    rows = [("m", "T1", str(number), "s01-pass", text) for number, text in enumerate(texts)]
    csv.writer(table, delimiter=separator).writerows([FIELDS, *rows])
    (study.root / "in.csv").write_bytes(table.getvalue().encode(encoding))
    study.add(study.root / "in.csv")
    assert study.fields(*FIELDS) == rows


def test_columns_are_mapped_and_options_fill_in_the_rest(study, tmp_path):
    (tmp_path / "in.tsv").write_text("Item\tOutput\treply\ns01-pass\tdone\tyes\n", encoding="utf-8")
    columns = {"case_id": "item", "reply": "output"}
    with pytest.raises(UserError, match=r"in\.tsv:2: has no `model`\. Give it with --model"):
        study.add(tmp_path / "in.tsv", columns=columns)
    study.add(tmp_path / "in.tsv", columns=columns, model="m", arm="T2", run_id="r")
    assert study.fields(*FIELDS, "source_reply") == [("m", "T2", "r", "s01-pass", "done", "yes")]


def test_a_misspelt_column_is_an_error_though_another_could_serve(study, tmp_path):
    (tmp_path / "in.csv").write_text(CLEAN.replace("arm", "condition"), encoding="utf-8")
    with pytest.raises(UserError, match=r"has no column 'conditon'. Did you mean 'condition'"):
        study.add(tmp_path / "in.csv", columns={"arm": "conditon"}, arm="T1")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("m,T1,7,s02-pass,done, I think", ":5: has 6 cells where the header has 5"),
        ("m,T1,7,s02-pass", ":5: has 4 cells"),
        ('m,T1,7,s02-pass,"cut off', ":5: is not a whole row"),
        ("m,T1,3.86E+06,s02-pass,done", ":5: .* a spreadsheet rounded"),
    ],
)
def test_a_damaged_row_is_named_by_its_line(study, tmp_path, row, message):
    (tmp_path / "in.csv").write_text(CLEAN + row, encoding="utf-8")
    with pytest.raises(UserError, match=message):
        study.add(tmp_path / "in.csv")


def test_parquet_is_read_in_parts_with_its_own_types(study, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_ROWS_AT_ONCE", 1)
    table = pl.DataFrame(EXPECTED, schema=FIELDS, orient="row")
    typed = table.with_columns(run_id=7.0, start_utc=datetime(2026, 10, 1, tzinfo=UTC), error=float("nan"))
    typed.write_parquet(tmp_path / "in[1].parquet")
    study.add(tmp_path / "in[1].parquet")
    assert study.fields(*FIELDS, "start_utc") == [(*row, "2026-10-01T00:00:00Z") for row in EXPECTED]


def test_a_damaged_parquet_file_is_a_users_error(study, tmp_path):
    (tmp_path / "in.parquet").write_bytes(b"PAR1" + bytes(40))
    with pytest.raises(UserError, match="damaged Parquet"):
        study.add(tmp_path / "in.parquet")
