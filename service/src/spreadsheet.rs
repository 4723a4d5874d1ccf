//! CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;

/// A cell that starts with one of these is run as a formula. East Asian locales take the wide forms too.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Text is always quoted, since a spreadsheet may be splitting at semicolons or tabs as well.
pub(crate) fn rows<R: IntoIterator<Item: AsRef<str>>>(rows: impl IntoIterator<Item = R>) -> Vec<u8> {
    let mut csv = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    for row in rows {
        let cells: Vec<_> = row.into_iter().collect();
        csv.write_record(cells.iter().map(|cell| inert(cell.as_ref()).into_owned())).expect("rows are alike");
    }
    csv.into_inner().expect("memory takes any write")
}

fn inert(cell: &str) -> Cow<'_, str> {
    let could_run = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(FORMULA_STARTS);
    if could_run { format!("'{cell}").into() } else { cell.into() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_starts_a_formula() {
        let csv = super::rows([["=1+1", " @SUM(A1)", "＝2", "a;=3", "say \"hi\"", "42"]]);
        let expected = "\"'=1+1\",\"' @SUM(A1)\",\"'＝2\",\"a;=3\",\"say \"\"hi\"\"\",42\n";
        assert_eq!(String::from_utf8(csv).unwrap(), expected);
    }
}
