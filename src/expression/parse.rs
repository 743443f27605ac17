//! From text to an expression, with winnow's Pratt parser.

use super::{Draw, Expression, Function, SpecError};
use crate::error::suggest;
use std::ops::Range;
use winnow::LocatingSlice;
use winnow::ascii::{digit0, digit1, multispace0};
use winnow::combinator::{Infix, Prefix, alt, delimited, expression, opt, preceded, separated};
use winnow::error::{ErrMode, ParserError};
use winnow::prelude::*;
use winnow::stream::Location;
use winnow::token::{one_of, take_while};

const MAX_LENGTH: usize = 2000;
/// These two keep recursion over an expression shallow.
const MAX_OPERATORS: usize = 200;
const MAX_DEPTH: usize = 50;

const ONE_COMPARISON: &str =
    "one of < <= > >= == != at a time; for two that must both hold, write (a < b) * (b < c)";

type Input<'a> = LocatingSlice<&'a str>;
type Parsed<T> = Result<T, ErrMode<SpecError>>;

enum Callee {
    Function(Function),
    Draw(Draw),
    OverArms(Function),
    If,
    Pick,
}

/// Each function's name, and how many arguments it takes. `min`, `max` and `pick` may have more.
const CALLEES: [(&str, usize, Callee); 23] = [
    ("sqrt", 1, Callee::Function(Function::Sqrt)),
    ("ln", 1, Callee::Function(Function::Ln)),
    ("exp", 1, Callee::Function(Function::Exp)),
    ("sin", 1, Callee::Function(Function::Sin)),
    ("cos", 1, Callee::Function(Function::Cos)),
    ("mod", 2, Callee::Function(Function::Mod)),
    ("if", 3, Callee::If),
    ("pick", 2, Callee::Pick),
    ("abs", 1, Callee::Function(Function::Abs)),
    ("ceil", 1, Callee::Function(Function::Ceil)),
    ("floor", 1, Callee::Function(Function::Floor)),
    ("min", 2, Callee::Function(Function::Min)),
    ("max", 2, Callee::Function(Function::Max)),
    ("kl", 2, Callee::Function(Function::Kl)),
    ("kl_upper", 2, Callee::Function(Function::KlUpper)),
    ("total", 1, Callee::OverArms(Function::Add)),
    ("largest", 1, Callee::OverArms(Function::Max)),
    ("exponential", 0, Callee::Draw(Draw::Exponential)),
    ("gamma", 1, Callee::Draw(Draw::Gamma)),
    ("binomial", 2, Callee::Draw(Draw::Binomial)),
    ("uniform", 0, Callee::Draw(Draw::Uniform)),
    ("normal", 0, Callee::Draw(Draw::Normal)),
    ("beta", 2, Callee::Draw(Draw::Beta)),
];

pub fn parse(text: &str) -> Result<Expression, SpecError> {
    let whole = |message| SpecError { message, place: 0..text.len() };
    if text.len() > MAX_LENGTH {
        return Err(whole(format!("an expression may have at most {MAX_LENGTH} characters")));
    }
    if text.matches(['+', '-', '*', '/', '^', ',', '<', '>', '=']).count() > MAX_OPERATORS {
        return Err(whole(format!("an expression may have at most {MAX_OPERATORS} operators and commas")));
    }
    let mut input = Input::new(text);
    let parsed = sum(&mut input, 0).and_then(|tree| match input.trim_start().chars().next() {
        None => Ok(tree),
        Some('%' | ',') => expected(&mut input, "a plain number: write 5% or 0,05 as 0.05"),
        Some('<' | '>' | '=' | '!') => expected(&mut input, ONE_COMPARISON),
        Some(_) => expected(&mut input, "an operator: + - * / ^ or a comparison"),
    });
    parsed
        .map_err(|error| error.into_inner().unwrap_or_else(|_| whole("the expression ends too soon".into())))
}

impl ParserError<Input<'_>> for SpecError {
    type Inner = Self;

    fn from_input(input: &Input) -> Self {
        let start = input.current_token_start();
        let place = start..start + input.chars().next().map_or(0, char::len_utf8);
        Self { message: "expected a number, a name or `(`".into(), place }
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

fn fail<T>(message: String, place: Range<usize>) -> Parsed<T> {
    Err(ErrMode::Cut(SpecError { message, place }))
}

fn expected<T>(input: &mut Input, what: &str) -> Parsed<T> {
    multispace0::<_, ErrMode<SpecError>>(input)?;
    fail(format!("expected {what}"), SpecError::from_input(input).place)
}

fn sum(input: &mut Input, depth: usize) -> Parsed<Expression> {
    macro_rules! infix {
        ($side:ident, $power:expr, $function:ident) => {
            Infix::$side($power, |_, a, b| Ok(Expression::Call(Function::$function, vec![a, b])))
        };
    }
    if depth > MAX_DEPTH {
        return expected(input, &format!("at most {MAX_DEPTH} brackets inside each other"));
    }
    let signs = alt((
        '-'.value(Prefix(4, |_, a| Ok(Expression::Call(Function::Negate, vec![a])))),
        '+'.value(Prefix(4, |_, a| Ok(a))),
    ));
    let operators = alt((
        alt(("^", "**")).value(infix!(Right, 6, Power)),
        '+'.value(infix!(Left, 2, Add)),
        '-'.value(infix!(Left, 2, Subtract)),
        '*'.value(infix!(Left, 3, Multiply)),
        '/'.value(infix!(Left, 3, Divide)),
        alt((
            "<=".value(infix!(Neither, 1, AtMost)),
            ">=".value(infix!(Neither, 1, AtLeast)),
            "==".value(infix!(Neither, 1, Equal)),
            "!=".value(infix!(Neither, 1, Unequal)),
            '<'.value(infix!(Neither, 1, Less)),
            '>'.value(infix!(Neither, 1, Greater)),
        )),
    ));
    expression(preceded(multispace0, |input: &mut Input| operand(input, depth)))
        .prefix(preceded(multispace0, signs))
        .infix(preceded(multispace0, operators))
        .parse_next(input)
}

fn close(input: &mut Input) -> Parsed<()> {
    match opt(preceded(multispace0::<_, ErrMode<SpecError>>, ')')).parse_next(input)? {
        Some(_) => Ok(()),
        None if input.trim_start().starts_with(['<', '>', '=', '!']) => expected(input, ONE_COMPARISON),
        None => expected(input, "an operator or `)`"),
    }
}

fn operand(input: &mut Input, depth: usize) -> Parsed<Expression> {
    let digits = (digit1, take_while(0.., ('0'..='9', '_')), opt(('.', digit0)));
    let exponent = opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1));
    let number = (alt((digits.void(), ('.', digit1).void())), exponent).take();
    alt((
        number.verify_map(|text: &str| text.replace('_', "").parse().ok().map(Expression::Number)),
        delimited('(', |input: &mut Input| sum(input, depth + 1), close),
        |input: &mut Input| name_or_call(input, depth),
    ))
    .parse_next(input)
}

fn name_or_call(input: &mut Input, depth: usize) -> Parsed<Expression> {
    let word = take_while(1.., |c: char| c.is_alphanumeric() || c == '_');
    let (name, place): (&str, _) = Parser::<_, _, ErrMode<SpecError>>::with_span(word).parse_next(input)?;
    if opt((multispace0::<_, ErrMode<SpecError>>, '(')).parse_next(input)?.is_none() {
        return Ok(Expression::Name(name.into(), place));
    }
    let Some((_, count, callee)) = CALLEES.iter().find(|callee| callee.0 == name) else {
        return fail(format!("unknown function `{name}`: {}", suggest(name, &CALLEES.map(|c| c.0))), place);
    };
    let arguments: Vec<_> =
        separated(0.., |input: &mut Input| sum(input, depth + 1), (multispace0, ',')).parse_next(input)?;
    close(input)?;
    match callee {
        Callee::Function(fold @ (Function::Min | Function::Max)) if arguments.len() > 2 => {
            Ok(arguments.into_iter().reduce(|a, b| Expression::Call(*fold, vec![a, b])).expect("not empty"))
        }
        Callee::Pick if arguments.len() >= *count => Ok(Expression::Pick(arguments)),
        Callee::Pick => {
            fail("`pick` takes an index and then the choices, as in pick(day, 1.1, 0.9)".into(), place)
        }
        _ if arguments.len() != *count => {
            let plural = if *count == 1 { "" } else { "s" };
            fail(format!("`{name}` takes {count} argument{plural}, not {}", arguments.len()), place)
        }
        Callee::Function(function) => Ok(Expression::Call(*function, arguments)),
        Callee::If => {
            let [test, then, otherwise] = arguments.try_into().expect("they were counted");
            Ok(Expression::Pick(vec![
                Expression::Call(Function::Equal, vec![test, Expression::Number(0.0)]),
                then,
                otherwise,
            ]))
        }
        Callee::Draw(draw) => Ok(Expression::Draw(*draw, arguments, place)),
        Callee::OverArms(function) => Ok(Expression::OverArms(*function, arguments, place)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_rules_of_arithmetic() {
        let cases = [
            ("1 + 2 * 3", 7.0),
            ("-2^2", -4.0),
            ("2^3^2", 512.0),
            ("2 ** -1", 0.5),
            ("8 / 4 / 2", 1.0),
            ("1 - 2 - 3", -4.0),
            ("2 * -x + 1", -5.0),
            (" 1/2 ", 0.5),
            ("0.3 - 0.1", 0.2),
            ("ceil(3 * 0.1 * 10)", 3.0),
            ("max(1, x, 2) + min(1e3, 1_000_000, .5)", 3.5),
            ("ln(exp(2)) * sqrt(abs(-4)) + kl(0.3, 0.3)", 4.0),
            ("sin(0) + cos(0) + mod(-1, 7) + mod(7.5, 2)", 8.5),
            ("(1 + 1 < x) + (x <= 3) + (x > 3) + (-x >= -3) + (0.1 + 0.2 == 0.3) + (x != 3)", 4.0),
            ("if(x > 2, 10, 1 / 0) + if(0, ln(-1), 5) + pick(x - 1, 100, 200, 300)", 315.0),
        ];
        for (text, value) in cases {
            assert_eq!(parse(text).unwrap().number(&|_| 3.0), Ok(value), "{text}");
        }
    }

    #[test]
    fn a_choice_that_is_not_there_is_nan_and_comparisons_do_not_chain() {
        for text in ["pick(2, 1, 1)", "pick(-1, 1)", "pick(0.5, 1, 1)", "if(ln(-1) > 0, 1, 1)"] {
            assert!(parse(text).unwrap().number(&|_| 0.0).unwrap().is_nan(), "{text}");
        }
        for text in ["1 < 2 < 3", "if(1 = 1, 2, 3)"] {
            assert!(parse(text).unwrap_err().message.contains("at a time"), "{text}");
        }
    }

    #[test]
    fn points_at_mistakes() {
        for (text, place) in
            [("1 + sqr(2)", 4..7), ("(1 + 2", 6..6), ("2 x", 2..3), ("1 + é $", 7..8), ("ln(1, 2)", 0..2)]
        {
            assert_eq!(parse(text).unwrap_err().place, place, "{text}");
        }
    }

    #[test]
    fn refuses_what_is_too_deep_or_long() {
        for (before, after, most) in [("(", ")", 50), ("-", "", 200), ("1^", "", 200), (" ", "", 1999)] {
            let nested = |times| parse(&format!("{}1{}", before.repeat(times), after.repeat(times)));
            assert!(nested(most).is_ok() && nested(most + 1).is_err(), "{before}");
        }
    }
}
