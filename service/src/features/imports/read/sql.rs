//! YOURLS's tables, as `mysqldump` and phpMyAdmin write them. Any other table is passed over.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

use sqlparser::ast::{Expr, Insert, ObjectName, SetExpr, Statement, TableObject, Value};
use sqlparser::dialect::MySqlDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};

use super::table::MORE_CELLS;
use super::{Record, Sink, refusal, unreadable};
use crate::Result;
use crate::features::imports::columns::{Choices, Columns, Product};

const STARTS: [&str; 8] =
    ["/*", "SET ", "USE ", "CREATE ", "DROP ", "INSERT ", "REPLACE ", "START TRANSACTION"];
/// Each table's name ends so, and a dump that leaves out its definition has its columns in this order.
const TABLES: [(&str, &str); 2] = [
    ("url", "keyword url title timestamp ip clicks"),
    ("log", "click_id click_time shorturl referrer user_agent ip_address country_code"),
];
/// YOURLS's only column of the type `TIMESTAMP`, which MySQL writes in the zone that the dump has set. A
/// click's time is a `DATETIME`, which it writes as it was given.
const ZONED_COLUMN: &str = "timestamp";
const MOST_TABLES: usize = 10_000;

pub(super) fn begins(head: &str) -> bool {
    let is_comment = |line: &&str| line.is_empty() || line.starts_with("--") || line.starts_with('#');
    let first = head.lines().map(str::trim).find(|line| !is_comment(line)).unwrap_or_default();
    let has_rows = || ["INSERT ", "REPLACE INTO", "CREATE TABLE"].iter().any(|it| head.contains(it));
    STARTS.iter().any(|start| first.starts_with(start)) && has_rows()
}

pub(super) fn read(text: impl Read, choices: &Choices, renew: &dyn Fn(), sink: Sink) -> Result<()> {
    let mut dump = Dump { choices, sink, tables: HashMap::new(), offset: String::new(), entries: 0 };
    let mut text = BufReader::new(text);
    let (mut pending, mut line, mut first_line, mut next_try) = (String::new(), 0, 1, 0);
    loop {
        let is_over = text.read_line(&mut pending).map_err(unreadable)? == 0;
        line += 1;
        // A semicolon at the end of a line ends a statement, unless it turns out to be inside a string.
        let may_end = pending.len() >= next_try && pending.trim_end_matches(['\r', '\n']).ends_with(';');
        if !may_end && !is_over {
            continue;
        }
        let broken = |cause: &dyn ToString| {
            refusal(format!("The SQL from line {first_line} on can’t be read: {:.200}.", cause.to_string()))
        };
        match Tokenizer::new(&MySqlDialect {}, &pending).tokenize() {
            Ok(tokens) => {
                for statement in tokens.split(|token| *token == Token::SemiColon) {
                    dump.take(statement, &broken)?;
                }
            }
            Err(error) if is_over => return Err(broken(&error.message)),
            Err(_) => {
                next_try = pending.len() + pending.len() / 4;
                continue;
            }
        }
        if is_over {
            let none = || refusal("That is SQL, but it has no rows of YOURLS’s tables.");
            return if dump.entries > 0 { Ok(()) } else { Err(none()) };
        }
        pending.clear();
        renew();
        (first_line, next_try) = (line + 1, 0);
    }
}

struct Dump<'a> {
    choices: &'a Choices,
    sink: Sink<'a>,
    /// The columns of those that the dump has defined.
    tables: HashMap<String, Vec<String>>,
    /// Such as `+00:00`, or blank while the dump has set none.
    offset: String,
    entries: i64,
}

impl Dump<'_> {
    fn take(&mut self, tokens: &[Token], broken: &dyn Fn(&dyn ToString) -> crate::Error) -> Result<()> {
        // One mode puts square brackets round names.
        let tokens = tokens
            .iter()
            .filter(|it| !matches!(it, Token::Whitespace(_) | Token::LBracket | Token::RBracket));
        let tokens = Vec::from_iter(tokens.cloned());
        let Some(Token::Word(first)) = tokens.first() else { return Ok(()) };
        let verb = first.keyword;
        if let (Keyword::SET, [_, Token::Word(name), Token::Eq, value @ ..]) = (verb, tokens.as_slice())
            && name.value.eq_ignore_ascii_case("time_zone")
        {
            self.offset = offset_in(value).into();
        }
        if !matches!(verb, Keyword::CREATE | Keyword::INSERT | Keyword::REPLACE) {
            return Ok(());
        }
        match Parser::new(&MySqlDialect {}).with_tokens(tokens).parse_statement() {
            Ok(Statement::Insert(insert)) => return self.insert(insert),
            Ok(Statement::CreateTable(table)) if self.tables.len() < MOST_TABLES => {
                let columns = table.columns.into_iter().map(|column| column.name.value);
                self.tables.insert(last_part(&table.name), columns.take(100).collect());
            }
            Err(error) if verb != Keyword::CREATE => return Err(broken(&error)),
            _ => {}
        }
        Ok(())
    }

    fn insert(&mut self, insert: Insert) -> Result<()> {
        let TableObject::TableName(table) = &insert.table else { return Ok(()) };
        let Some(SetExpr::Values(values)) = insert.source.map(|query| *query.body) else { return Ok(()) };
        let table = last_part(table);
        let usual = TABLES.iter().find(|(ending, _)| table.ends_with(ending));
        let names = match (Vec::from_iter(insert.columns.iter().map(last_part)), self.tables.get(&table)) {
            (names, _) if !names.is_empty() => names,
            (_, Some(names)) => names.clone(),
            _ => usual.map_or(Vec::new(), |(_, names)| names.split(' ').map(String::from).collect()),
        };
        let has = |wanted: [&str; 2]| wanted.iter().all(|it| names.iter().any(|name| name == it));
        if !has(["keyword", "url"]) && !has(["click_time", "shorturl"]) {
            return Ok(());
        }
        let mut columns = Columns::of(names.iter().map(String::as_str)).chosen(self.choices);
        columns.product = Product::new("a YOURLS database dump");
        let zoned = names.iter().position(|name| name == ZONED_COLUMN);
        for row in values.rows {
            self.entries += 1;
            let mut cells = Vec::from_iter(row.content.into_iter().map(text));
            if let Some(time) = zoned.and_then(|at| cells.get_mut(at)).filter(|time| time.contains(':')) {
                time.push_str(&self.offset);
            }
            let mut record = Record::new(self.entries, &columns, cells.iter().map(String::as_str));
            record.fault = (cells.len() > names.len()).then(|| MORE_CELLS.into());
            (self.sink)(&columns, record)?;
        }
        Ok(())
    }
}

/// Blank for any other value, such as the variable by which a dump restores the zone at its end.
fn offset_in(value: &[Token]) -> &str {
    let [Token::SingleQuotedString(text) | Token::DoubleQuotedString(text)] = value else { return "" };
    if text.starts_with(['+', '-']) && text.len() <= "+00:00".len() { text } else { "" }
}

fn last_part(name: &ObjectName) -> String {
    let last = name.0.last().and_then(|part| part.as_ident());
    last.map(|ident| ident.value.to_lowercase()).unwrap_or_default()
}

/// A column that tells letter case apart may be written as binary, or in hexadecimal.
fn text(value: Expr) -> String {
    match value {
        Expr::Prefixed { value, .. } => text(*value),
        Expr::Value(value) => match value.value {
            Value::HexStringLiteral(digits) => {
                String::from_utf8_lossy(&hex::decode(digits).unwrap_or_default()).into()
            }
            Value::Number(number, _) => number,
            other => other.into_string().unwrap_or_default(),
        },
        _ => String::new(),
    }
}
