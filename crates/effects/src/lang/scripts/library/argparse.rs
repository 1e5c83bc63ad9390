//! Python's `argparse`, through which a script's arguments reach its code.

use crate::lang::scripts::value::{Arguments, Value};
use crate::lang::scripts::walk::Walker;
use crate::programs::{Args, Syntax};
use crate::value::{Join, SymStr, SymString};

impl Walker<'_, '_> {
    /// What `argparse` makes of the program's arguments.
    pub(super) fn parsed_options(&mut self) -> Value {
        let declared = self.resources.declared_options.clone();
        let flags = |option: &Arguments| -> Vec<SymString> {
            option
                .list
                .iter()
                .filter_map(Value::exact)
                .map(SymStr::to_owned)
                .collect()
        };
        let is_switch = |option: &Arguments| {
            option
                .option("action")
                .and_then(Value::as_text)
                .is_some_and(|it| it.starts_with("store_"))
        };
        let takes_value: Vec<SymString> = declared
            .iter()
            .filter(|option| !is_switch(option))
            .flat_map(flags)
            .collect();
        let given = Args::parse(
            self.arguments.get(1..).unwrap_or(&[]),
            Syntax::Gnu,
            &takes_value.join_with(" "),
        );
        let mut operands = given.operands.iter().map(|operand| Value::text(operand));
        let mut entries = Vec::new();
        for option in &declared {
            let flags = flags(option);
            let name = option.option("dest").and_then(Value::as_text).or(flags
                .iter()
                .max_by_key(|flag| flag.len())
                .map(SymString::as_text));
            let value = match option
                .option("action nargs")
                .and_then(Value::as_text)
                .map(SymStr::as_str)
            {
                Some("store_true") => Some(Value::Bool(given.has(&flags.join_with(" ")))),
                _ if is_switch(option) => Some(Value::word()),
                _ if flags.iter().any(|flag| flag.starts_with('-')) => {
                    given.value(&flags.join_with(" ")).map(Value::text)
                }
                Some("+" | "*") => Some(Value::List(operands.by_ref().collect())),
                _ => operands.next(),
            };
            let value = match (
                value.or_else(|| option.option("default").cloned()),
                option.option("type"),
            ) {
                (Some(Value::Text(path)), Some(Value::Named(kind))) if kind == "pathlib.Path" => {
                    Value::Path(path)
                }
                (value, _) => value.unwrap_or(Value::Nothing),
            };
            entries
                .extend(name.map(|name| (name.trim_start_matches('-').replace('-', "_"), value)));
        }
        Value::Map(entries)
    }
}
