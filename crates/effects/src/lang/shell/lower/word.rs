//! Lowers words: quoting, expansions and substitutions.
//!
//! The parser can report success while it leaves a substitution unread, so each word's raw text is
//! checked against what came back, and parsed again or made a gap.

use std::rc::Rc;

use interlock_core::facts::Gap;

use super::Lowering;
use crate::lang::shell::tree::{
    Block, End, MissingWhen, Occurrences, Operation, Part, TrimLength, Word,
};
use ::shuck_ast as ast;

/// The parser reads `${..}` this deep, and takes the rest for text without saying so.
const PARAMETER_DEPTH: usize = 7;
/// The same for those with a pattern or a substitution.
const INTRICATE_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    Double,
}

impl Lowering<'_> {
    pub(super) fn words(&mut self, words: &[ast::Word]) -> Vec<Word> {
        words.iter().map(|word| self.word(word)).collect()
    }

    pub(super) fn word(&mut self, word: &ast::Word) -> Word {
        self.parts(&word.parts, Quoting::None)
    }

    fn parts(&mut self, nodes: &[ast::WordPartNode], quoting: Quoting) -> Word {
        let mut parts = Vec::new();
        for node in nodes {
            let raw = self.text(node.span);
            match &node.kind {
                ast::WordPart::Literal(literal) => {
                    self.literal(literal, node.span, quoting, &mut parts)
                }
                ast::WordPart::SingleQuoted { value, .. } => {
                    parts.push(Part::Literal(value.slice(self.source).to_owned()))
                }
                ast::WordPart::DoubleQuoted { parts: inner, .. } => {
                    parts.push(Part::DoubleQuoted(self.parts(inner, Quoting::Double)));
                }
                ast::WordPart::Variable(name) => parts.push(variable(name)),
                ast::WordPart::CommandSubstitution { body, .. } => {
                    parts.push(Part::Substitution(self.substituted(body, raw)))
                }
                ast::WordPart::ProcessSubstitution { body, is_input } => {
                    let body = self.substituted(body, raw);
                    parts.push(if *is_input {
                        Part::ProcessInput(body)
                    } else {
                        Part::ProcessOutput(Rc::new(body))
                    });
                }
                ast::WordPart::ArithmeticExpansion { expression, .. } => {
                    parts.push(Part::Number(self.arithmetic(expression.slice(self.source))));
                }
                ast::WordPart::Parameter(parameter) => parts.push(self.parameter(parameter)),
                ast::WordPart::ParameterExpansion {
                    reference,
                    operator,
                    operand_word_ast,
                    colon_variant,
                    ..
                } => {
                    parts.push(self.operation(
                        reference,
                        operator,
                        missing(*colon_variant),
                        operand_word_ast.as_deref(),
                    ));
                }
                ast::WordPart::ArrayAccess(reference) => {
                    parts.push(self.access(reference, Operation::Value))
                }
                ast::WordPart::ZshQualifiedGlob(glob) => {
                    let qualifiers = glob
                        .qualifiers
                        .as_ref()
                        .map_or("", |group| self.text(group.span));
                    if qualifiers.contains(['+', 'e']) {
                        self.problems.push((
                            Gap::Syntax,
                            "a zsh glob qualifier that can run code".to_owned(),
                        ));
                    }
                    for segment in &glob.segments {
                        if let ast::ZshGlobSegment::Pattern(pattern) = segment {
                            parts.extend(self.pattern(pattern));
                        }
                    }
                }
                _ => parts.push(self.opaque(raw.trim_start_matches("${"))),
            }
        }
        parts.shrink_to_fit();
        parts
    }

    fn literal(
        &mut self,
        literal: &ast::LiteralText,
        span: ast::Span,
        quoting: Quoting,
        parts: &mut Word,
    ) {
        let cooked = match literal {
            ast::LiteralText::Source => self.text(span),
            ast::LiteralText::Owned(text) | ast::LiteralText::CookedSource(text) => text,
        };
        let raw = self.text(span);
        // An owned literal's span can be off; its raw text is used only where the two agree.
        let is_raw_sound = !matches!(literal, ast::LiteralText::Owned(_))
            || raw.replace('\\', "") == cooked.replace('\\', "");
        if !is_raw_sound {
            return parts.push(if quoting == Quoting::None {
                Part::Bare(cooked.to_owned())
            } else {
                Part::Literal(cooked.to_owned())
            });
        }
        if has_substitution(raw) {
            self.problems.push((
                Gap::Syntax,
                "a substitution that the parser left unread".to_owned(),
            ));
        }
        let mut run = String::new();
        let finish = |run: &mut String| match quoting {
            Quoting::None => Part::Bare(std::mem::take(run)),
            Quoting::Double => Part::Literal(std::mem::take(run)),
        };
        let mut letters = raw.chars();
        while let Some(letter) = letters.next() {
            match (letter, if letter == '\\' { letters.next() } else { None }) {
                (_, Some('\n')) => {}
                (_, Some(escaped)) if quoting == Quoting::None => {
                    parts.extend([finish(&mut run), Part::Literal(escaped.into())])
                }
                (_, Some(escaped)) if "$`\"\\".contains(escaped) => run.push(escaped),
                (_, escaped) => run.extend([Some(letter), escaped].into_iter().flatten()),
            }
        }
        parts.push(finish(&mut run));
    }

    /// The body of `$(..)`, `<(..)` or backticks.
    fn substituted(&mut self, body: &ast::StmtSeq, raw: &str) -> Block {
        let in_backticks = raw
            .strip_prefix('`')
            .and_then(|rest| rest.strip_suffix('`'));
        let in_brackets = raw
            .get(1..)
            .and_then(|rest| rest.strip_prefix('('))
            .and_then(|rest| rest.strip_suffix(')'));
        match (in_backticks, in_brackets) {
            // The parser does not take the extra level of backslashes off.
            (Some(inner), _) if inner.contains('\\') || body.stmts.is_empty() => {
                let pieces = inner
                    .split("\\\\")
                    .map(|piece| piece.replace("\\`", "`").replace("\\$", "$"));
                self.reparse(&pieces.collect::<Vec<_>>().join("\\"))
            }
            // A body that does not parse comes back empty.
            (_, Some(inner)) if body.stmts.is_empty() => self.reparse(inner),
            _ => {
                if body.stmts.is_empty() {
                    self.problems.push((
                        Gap::Syntax,
                        "a substitution that the parser left empty".to_owned(),
                    ));
                }
                self.block(body)
            }
        }
    }

    /// The substitutions inside text that is otherwise not modelled.
    pub(super) fn embedded(&mut self, text: &str) -> Word {
        if !has_substitution(text) {
            return Vec::new();
        }
        vec![Part::Substitution(self.reparse(&format!(
            ": <<INTERLOCK_END\n{text}\nINTERLOCK_END\n"
        )))]
    }

    /// Some transformation of the variable that the text starts with.
    fn opaque(&mut self, body: &str) -> Part {
        let after_flags = body
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
            .map_or(body, |(_, rest)| rest);
        let name: String = after_flags
            .chars()
            .take_while(|letter| letter.is_alphanumeric() || *letter == '_')
            .collect();
        let mut inner = self.embedded(body);
        if body.starts_with('#') {
            return Part::Number(inner);
        }
        if body.starts_with("(e") || body.contains("@P") {
            self.problems.push((
                Gap::Syntax,
                "an expansion that runs a variable's text".to_owned(),
            ));
        }
        inner.push(Part::Parameter {
            name,
            index: None,
            operation: Operation::Value,
        });
        Part::Opaque(inner)
    }

    fn parameter(&mut self, parameter: &ast::ParameterExpansion) -> Part {
        use ast::BourneParameterExpansion as Bourne;
        let body = parameter.raw_body.slice(self.source);
        let is_intricate = has_substitution(body) || has_pattern(body);
        let deepest = if is_intricate {
            INTRICATE_DEPTH
        } else {
            PARAMETER_DEPTH
        };
        if nesting(body) >= deepest {
            self.problems.push((
                Gap::Limit,
                format!("${{..}} is nested more than {deepest} deep"),
            ));
        }
        match &parameter.syntax {
            ast::ParameterExpansionSyntax::Bourne(Bourne::Access { reference }) => {
                self.access(reference, Operation::Value)
            }
            ast::ParameterExpansionSyntax::Bourne(Bourne::Operation {
                reference,
                operator,
                operand_word_ast,
                colon_variant,
                ..
            }) => self.operation(
                reference,
                operator,
                missing(*colon_variant),
                operand_word_ast.as_deref(),
            ),
            ast::ParameterExpansionSyntax::Bourne(Bourne::Indirect {
                reference,
                operator: None,
                ..
            }) => self.access(reference, Operation::Indirect),
            ast::ParameterExpansionSyntax::Bourne(Bourne::Indices { reference }) => {
                self.access(reference, Operation::Keys)
            }
            ast::ParameterExpansionSyntax::Bourne(Bourne::Slice {
                reference,
                offset_word_ast,
                length_word_ast,
                ..
            }) => {
                let offset = self.word(offset_word_ast);
                let length = length_word_ast.as_ref().map(|word| self.word(word));
                self.access(reference, Operation::Slice { offset, length })
            }
            ast::ParameterExpansionSyntax::Zsh(ast::ZshParameterExpansion {
                target: ast::ZshExpansionTarget::Reference(reference),
                operation: None,
                length_prefix: None,
                modifiers,
            }) if modifiers.is_empty() => self.access(reference, Operation::Value),
            _ => self.opaque(body),
        }
    }

    fn operation(
        &mut self,
        reference: &ast::VarRef,
        operator: &ast::ParameterOp,
        missing: MissingWhen,
        operand: Option<&ast::Word>,
    ) -> Part {
        use ast::ParameterOp as Op;
        let mut operand = || operand.map(|word| self.word(word)).unwrap_or_default();
        let operation = match operator {
            Op::UseDefault => Operation::Default(missing, operand()),
            Op::AssignDefault => Operation::AssignDefault(missing, operand()),
            Op::UseReplacement => Operation::IfSet(missing, operand()),
            Op::Error => Operation::Required(missing, vec![Part::Opaque(operand())]),
            Op::RemovePrefixShort { pattern } => Operation::Trim {
                end: End::Front,
                reach: TrimLength::Shortest,
                pattern: self.pattern(pattern),
            },
            Op::RemovePrefixLong { pattern } => Operation::Trim {
                end: End::Front,
                reach: TrimLength::Longest,
                pattern: self.pattern(pattern),
            },
            Op::RemoveSuffixShort { pattern } => Operation::Trim {
                end: End::Back,
                reach: TrimLength::Shortest,
                pattern: self.pattern(pattern),
            },
            Op::RemoveSuffixLong { pattern } => Operation::Trim {
                end: End::Back,
                reach: TrimLength::Longest,
                pattern: self.pattern(pattern),
            },
            Op::ReplaceFirst {
                pattern,
                replacement_word_ast,
                ..
            }
            | Op::ReplaceAll {
                pattern,
                replacement_word_ast,
                ..
            } => {
                let occurrences = if matches!(operator, Op::ReplaceAll { .. }) {
                    Occurrences::All
                } else {
                    Occurrences::First
                };
                Operation::Replace {
                    occurrences,
                    pattern: self.pattern(pattern),
                    with: self.word(replacement_word_ast),
                }
            }
            Op::UpperAll => Operation::Upper,
            Op::LowerAll => Operation::Lower,
            Op::UpperFirst | Op::LowerFirst => {
                return Part::Opaque(vec![self.access(reference, Operation::Value)]);
            }
        };
        self.access(reference, operation)
    }

    fn access(&mut self, reference: &ast::VarRef, operation: Operation) -> Part {
        Part::Parameter {
            name: reference.name.to_string(),
            index: self.index(reference),
            operation,
        }
    }

    pub(super) fn index(&mut self, reference: &ast::VarRef) -> Option<Word> {
        reference
            .subscript
            .as_ref()
            .map(|subscript| self.subscript(subscript))
    }

    pub(super) fn subscript(&mut self, subscript: &ast::Subscript) -> Word {
        let text = subscript.syntax_text(self.source);
        let key = text.trim_matches(['"', '\'']);
        let name = key
            .strip_prefix('$')
            .map(|name| name.trim_start_matches('{').trim_end_matches('}'));
        let is_name = |name: &&str| {
            name.chars()
                .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        };
        vec![match name.filter(is_name) {
            Some(name) if !text.starts_with('\'') => variable(name),
            _ if has_substitution(text) || text.contains("++") => {
                Part::Number(self.arithmetic(text))
            }
            _ => Part::Literal(key.to_owned()),
        }]
    }

    pub(super) fn pattern(&mut self, pattern: &ast::Pattern) -> Word {
        let mut parts = Vec::new();
        for node in &pattern.parts {
            match &node.kind {
                ast::PatternPart::Literal(literal) => {
                    self.literal(literal, node.span, Quoting::None, &mut parts)
                }
                ast::PatternPart::AnyString => parts.push(Part::Bare("*".to_owned())),
                ast::PatternPart::AnyChar => parts.push(Part::Bare("?".to_owned())),
                ast::PatternPart::CharClass(class) => {
                    parts.push(Part::Bare(class.slice(self.source).to_owned()))
                }
                ast::PatternPart::Group { patterns, .. } => {
                    parts.push(Part::Opaque(
                        patterns
                            .iter()
                            .flat_map(|inner| self.pattern(inner))
                            .collect(),
                    ));
                }
                ast::PatternPart::Word(word) => parts.extend(self.word(word)),
            }
        }
        parts
    }

    pub(super) fn heredoc(&mut self, body: &ast::HeredocBody) -> Word {
        let mut parts = Vec::new();
        for node in &body.parts {
            let raw = self.text(node.span);
            parts.push(match &node.kind {
                ast::HeredocBodyPart::Literal(literal) => {
                    let is_expanding = body.mode == ast::HeredocBodyMode::Expanding;
                    if is_expanding
                        && matches!(literal, ast::LiteralText::Source)
                        && has_substitution(raw)
                    {
                        self.problems.push((
                            Gap::Syntax,
                            "a substitution that the parser left unread".to_owned(),
                        ));
                    }
                    Part::Literal(literal.as_str(self.source, node.span).to_owned())
                }
                ast::HeredocBodyPart::Variable(name) => variable(name),
                ast::HeredocBodyPart::CommandSubstitution { body, .. } => {
                    Part::Substitution(self.substituted(body, raw))
                }
                ast::HeredocBodyPart::ArithmeticExpansion { expression, .. } => {
                    Part::Number(self.arithmetic(expression.slice(self.source)))
                }
                ast::HeredocBodyPart::Parameter(parameter) => self.parameter(parameter),
            });
        }
        parts
    }
}

fn missing(has_colon: bool) -> MissingWhen {
    if has_colon {
        MissingWhen::UnsetOrEmpty
    } else {
        MissingWhen::Unset
    }
}

fn variable(name: &str) -> Part {
    Part::Parameter {
        name: name.to_owned(),
        index: None,
        operation: Operation::Value,
    }
}

/// Whether raw text has a `$(` or a backtick that no backslash escapes.
fn has_substitution(raw: &str) -> bool {
    let mut bytes = raw.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'`' => return true,
            b'$' if bytes.peek() == Some(&b'(') => return true,
            _ => {}
        }
    }
    false
}

/// How deep `${` goes in a text.
fn nesting(text: &str) -> usize {
    let steps = text
        .match_indices(['{', '}'])
        .scan(0_usize, |depth, (at, brace)| {
            *depth = if brace == "}" {
                depth.saturating_sub(1)
            } else {
                *depth + usize::from(text[..at].ends_with('$'))
            };
            Some(*depth)
        });
    steps.max().unwrap_or(0)
}

/// Whether any `${..}` in a body, or the body itself, trims or replaces.
fn has_pattern(body: &str) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_[]@*".contains(letter);
    body.split("${").any(|inner| {
        inner
            .trim_start_matches(is_in_name)
            .starts_with(['#', '%', '/'])
    })
}
