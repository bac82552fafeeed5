//! Finds an op's operands, arguments and types among its tokens.

use super::attributes::{self, one_line};
use super::tokens::{Kind, Token};
use super::tree::{Argument, Op, Region, Use};
use super::types::{self, TOKEN};

/// Makes an op of its result list, its name, and the tokens and regions after that.
pub fn interpret<'a>(
    head: &[Token<'a>],
    name: Token<'a>,
    tokens: &[Token<'a>],
    regions: Vec<Region<'a>>,
) -> Op<'a> {
    let symbols = tokens.iter().filter(|token| token.kind == Kind::Symbol);
    let mut op = Op {
        name: match name.text {
            "module" => "builtin.module",
            "return" => "func.return",
            "call" => "func.call",
            written => written.trim_matches('"').split('<').next().unwrap_or_default(),
        },
        results: results(head),
        signature: tokens
            .iter()
            .rposition(|token| token.is(b':') && token.depth == 0)
            .map_or_else(Vec::new, |colon| types_in(&tokens[colon..])),
        attributes: attributes::named(tokens),
        symbols: symbols.map(|token| token.text.trim_matches(['@', '"'])).collect(),
        location: tokens.last().filter(|token| token.kind == Kind::Location).map_or("", |token| token.text),
        regions,
        text: one_line(&mut head.iter().chain([&name]).chain(tokens)),
        ..Op::default()
    };
    op.result_types = result_types(tokens, op.result_count());
    if name.kind == Kind::String {
        op.operands = tokens.iter().filter(|token| token.kind == Kind::Value).map(used).collect();
    } else {
        custom_form(&mut op, tokens);
    }
    for region in &mut op.regions {
        region.close();
    }
    op
}

/// Reads `%x: T {attributes} loc(…)` at the start of `tokens`.
pub fn argument<'a>(tokens: &[Token<'a>]) -> Argument<'a> {
    let Some((name, rest)) = tokens.split_first() else { return Argument::default() };
    let mut own = rest.iter().take_while(|token| token.depth >= name.depth && token.kind != Kind::Value);
    let type_text = if own.next().is_some_and(|token| token.is(b':')) { own.next() } else { None };
    Argument {
        name: name.text,
        type_text: type_text.filter(|token| token.kind == Kind::Word).map_or("", |token| token.text),
        location: own.find(|token| token.kind == Kind::Location).map_or("", |token| token.text),
    }
}

/// Reads `%a, %b:2 =`.
fn results<'a>(head: &[Token<'a>]) -> Vec<(&'a str, usize)> {
    let result = |tokens: &[Token<'a>]| {
        let count = tokens.get(2).and_then(|count| count.text.parse().ok());
        Some((tokens.first()?.text, count.unwrap_or(1)))
    };
    head.split(|token| token.is(b',')).filter_map(result).collect()
}

fn used<'a>(token: &Token<'a>) -> Use<'a> {
    let (name, index) = token.text.split_once('#').unwrap_or((token.text, ""));
    Use { name, index: index.parse().unwrap_or_default() }
}

/// The types up to the first region or dictionary.
fn types_in<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let before_body = tokens.iter().take_while(|token| token.kind != Kind::Region && !token.is(b'{'));
    before_body
        .filter(|token| token.kind == Kind::Word && types::is_type(token.text))
        .map(|token| token.text)
        .collect()
}

/// What follows the last arrow; failing that, the types after the last colon, of which a lone result's is last.
fn result_types<'a>(tokens: &[Token<'a>], count: usize) -> Vec<&'a str> {
    let is_marker = |token: &Token| token.depth == 0 && (token.is(b':') || token.kind == Kind::Arrow);
    let Some(marker) = tokens.iter().rposition(is_marker) else { return Vec::new() };
    let mut types = types_in(&tokens[marker..]);
    if count == 1 && tokens[marker].is(b':') {
        types.reverse();
    }
    types.truncate(count);
    types
}

/// Brings an op in its dialect's own syntax into line with the generic form.
fn custom_form<'a>(op: &mut Op<'a>, tokens: &[Token<'a>]) {
    let mut arguments = split_values(op, tokens);
    match op.name {
        "ml_program.token" | "ml_program.global_store_graph" => op.result_types = vec![TOKEN],
        "ml_program.global_load_graph" => op.result_types.push(TOKEN),
        // These show their operand's type.
        "tensor.extract" | "memref.load" => {
            for text in &mut op.result_types {
                *text = types::element(text);
            }
        }
        "arith.cmpi" | "arith.cmpf" | "tensor.dim" | "memref.dim" => op.result_types.clear(),
        "stablehlo.reduce" | "mhlo.reduce" => {
            op.operands = firsts_then_seconds(&op.operands);
            arguments = firsts_then_seconds(&arguments);
            let applied = tokens.iter().skip_while(|token| token.text != "applies").nth(1);
            op.regions.extend(applied.map(|applied| implied_reducer(op.name, applied.text, &op.signature)));
        }
        _ => {}
    }
    for region in &mut op.regions {
        if region.arguments.is_empty() || region.has_branches {
            region.arguments.splice(0..0, arguments.iter().copied());
        }
    }
    attributes::add_unnamed(op, tokens);
}

/// Gives the op its operands, and returns the values that it declares for its regions.
fn split_values<'a>(op: &mut Op<'a>, tokens: &[Token<'a>]) -> Vec<Argument<'a>> {
    let can_declare = !op.regions.is_empty() || op.short_name() == "func";
    let (mut arguments, mut initialised) = (Vec::new(), Vec::new());
    // The word before the latest outermost bracket, and how many operands came before it.
    let (mut keyword, mut earlier_operands) = ("", 0);
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).map_or("", |next| next.text);
        let lists_operands = matches!(keyword, "ins" | "outs");
        match token.kind {
            Kind::Word if token.depth == 0 && next == "(" => keyword = token.text,
            Kind::Mark(b'(') if token.depth == 0 => earlier_operands = op.operands.len(),
            Kind::Mark(b')') if token.depth == 0 => {
                keyword = "";
                // As in `scf.forall (%i, %j) in (…)`.
                if can_declare && matches!(next, "in" | "=") {
                    let declared = op.operands.drain(earlier_operands.min(op.operands.len())..);
                    arguments
                        .extend(declared.map(|used| Argument { name: used.name, ..Argument::default() }));
                }
            }
            Kind::Value if can_declare && next == "=" => {
                initialised.push(arguments.len());
                arguments.push(Argument { name: token.text, ..Argument::default() });
            }
            Kind::Value if can_declare && next == ":" && token.depth > 0 && !lists_operands => {
                arguments.push(argument(&tokens[index..]))
            }
            Kind::Value => op.operands.push(used(token)),
            _ => {}
        }
    }
    // A loop's results have the types of the values that it carries, which follow any counter.
    for (&index, type_text) in initialised.iter().rev().zip(op.result_types.iter().rev()) {
        arguments[index].type_text = type_text;
    }
    // No dialect shares arguments among more regions than a loop has, and each copy would cost memory.
    if op.regions.len() > 2 { Vec::new() } else { arguments }
}

/// A reduction's text pairs each input with its initial value, but all the inputs come first.
fn firsts_then_seconds<T: Copy>(pairs: &[T]) -> Vec<T> {
    pairs.iter().step_by(2).chain(pairs.iter().skip(1).step_by(2)).copied().collect()
}

/// The body that `applies stablehlo.add` stands for.
fn implied_reducer<'a>(reduce: &str, applied: &'a str, signature: &[&'a str]) -> Region<'a> {
    let scalar = signature.get(1).copied().unwrap_or_default();
    let uses = |names: &[&'a str]| names.iter().map(|&name| Use { name, index: 0 }).collect();
    let terminator = if reduce.starts_with("mhlo") { "mhlo.return" } else { "stablehlo.return" };
    let combine = Op {
        name: applied,
        results: vec![("%0", 1)],
        result_types: vec![scalar],
        operands: uses(&["%lhs", "%rhs"]),
        text: format!("%0 = {applied} %lhs, %rhs : {scalar}"),
        ..Op::default()
    };
    let end = Op {
        name: terminator,
        operands: uses(&["%0"]),
        text: format!("{terminator} %0 : {scalar}"),
        ..Op::default()
    };
    let arguments = ["%lhs", "%rhs"].map(|name| Argument { name, type_text: scalar, location: "" });
    Region { arguments: arguments.into(), ops: vec![combine, end], ..Region::default() }
}
