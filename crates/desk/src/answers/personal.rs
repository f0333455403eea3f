//! Takes a visitor's personal details out of their question, before it can become the heading of something public.

use std::sync::LazyLock;

use model::Result;
use regex::Regex;
use search::is_function_word;

use super::pattern;

const LEFT_OUT: &str = "…";

/// Each match is left out, apart from its group `kept`.
static DETAILS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        // Mail and web addresses, and handles.
        r"[\w.+'-]*@[\w.-]*\w|(?i:https?://|www\.)\S*[\w/]",
        r"(?i)\b\d+[a-z]?,? (?:\p{L}+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|boulevard)\b|\b\p{L}+(?:straße|strasse|weg|gasse|straat) \d+\w?|\b[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}\b",
        // Five digits or more: a phone, a card, an order, a postcode or a birthday.
        r"[+#(]?[A-Za-z-]*\d(?:[ ()./-]{0,2}[A-Za-z]{0,4}\d){4,}[A-Za-z]*",
        r"(?i)(?<kept>\b(?:(?:my|user) ?name is|my name's|password is|i'm called|ich heiße|mein name ist|je m'appelle|me llamo|mi chiamo|meu nome é|mijn naam is) )[^\s,.;!?]+(?: (?-i:\p{Lu})[\w'-]*)*",
        r"(?<kept>\b(?i:i am|i'm|i’m|this is|ich bin|je suis|mr\.?|mrs\.?|ms\.?|dr\.?|herr|frau) )\p{Lu}\p{Ll}[\w'-]*(?: \p{Lu}\p{Ll}[\w'-]*)*",
        r"(?<kept>\b(?i:thanks|thank you|regards|cheers|sincerely|grüße|gruß|merci|saludos)[,!.]?\s+)\p{Lu}[\w'-]*(?: \p{Lu}[\w'.-]*){0,2}\s*$",
    ]
    .map(pattern)
});

/// Where a sentence or a clause that stands alone ends.
static SENTENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s).+?(?:[.!?؟]+(?:\s+|$)|[。？！\n]|$)"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w+"));
/// Ends a text whose next word may be a name, however it is written.
static BEFORE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let introduction = r"(?:i['’]?m|i am|this is|named|called|mrs?\.?|ms\.?|dr\.?)(?: …)?";
    let relation = "husband|wife|partner|son|daughter|mother|mum|mom|father|dad|brother|sister|friend|colleague|boss";
    pattern(&format!(
        r"(?i)(?:\b(?:{introduction}|{relation}|live in)|… from) $|…-$"
    ))
});
/// Starts a text that follows a name at the head of a sentence.
static AFTER_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:['’]s\b| \p{Lu}\p{Ll}|(?: \w+)? (?:here|hier),| (?:here|from|and|wants|needs|asked|asks|said|says|told|has|is|was)\b)",
    )
});
/// Ends a text whose next word has its capital for being a German noun.
static BEFORE_NOUN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:(?:mein|kein|ein|unser)(?:e[mnrs]?)?|das) $"));

/// Without the details that have a known form.
pub(super) fn without_details(text: &str) -> String {
    let leave_out =
        |text: String, detail: &Regex| detail.replace_all(&text, "${kept}…").into_owned();
    DETAILS.iter().fold(text.to_owned(), leave_out)
}

/// The question alone, without the story around it, and without any name or number that is not already public.
pub(super) fn heading(
    text: &str,
    mut is_public: impl FnMut(&str) -> Result<bool>,
) -> Result<String> {
    let text = without_details(text);
    let sentences: Vec<_> = SENTENCE
        .find_iter(&text)
        .map(|it| it.as_str().trim())
        .collect();
    let is_question = |it: &&&str| it.ends_with(['?', '？', '؟']);
    let longest = sentences
        .iter()
        .max_by_key(|it| (is_question(it), it.len()));
    let sentence = longest.copied().unwrap_or_default();
    let mut heading = String::new();
    let mut read = 0;
    for (place, word) in WORD.find_iter(sentence).enumerate() {
        let letters = word.as_str();
        heading.push_str(&sentence[read..word.start()]);
        read = word.end();
        let has_capital = letters.starts_with(char::is_uppercase);
        let is_name = match place {
            0 => AFTER_NAME.is_match(&sentence[read..]),
            1 if sentence[read..].starts_with(" here,") => true,
            _ => BEFORE_NAME.is_match(&heading) || (has_capital && !BEFORE_NOUN.is_match(&heading)),
        };
        let is_detail =
            (is_name && !is_function_word(letters)) || letters.contains(char::is_numeric);
        let is_private = is_detail && !is_public(letters)?;
        heading.push_str(if is_private { LEFT_OUT } else { letters });
    }
    heading.push_str(&sentence[read..]);
    Ok(heading)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn details_of_a_known_form_are_left_out() {
        for (text, expected) in [
            (
                "Mail ada.l+x@example.com, or call +44 (20) 7946-0958.",
                "Mail …, or call ….",
            ),
            (
                "My name is Ada Byron and order #AB-12345 is late",
                "My name is … and order … is late",
            ),
            (
                "Deliver to 12 elm street, SW1A 1AA? Thanks, Ada",
                "Deliver to …, …? Thanks, …",
            ),
            (
                "I'm Ada. Is error 404 fixed in 2027?",
                "I'm …. Is error 404 fixed in 2027?",
            ),
            (
                "I am unable to ship to Norway",
                "I am unable to ship to Norway",
            ),
        ] {
            assert_eq!(without_details(text), expected);
        }
    }

    #[test]
    fn a_heading_is_the_question_with_only_public_names() {
        let text =
            "ada byron here, from upper slaughter. Can I move Tom to the Pro plan in flat 4b? Bye";
        let heading = heading(text, |word| Ok(word == "Pro")).unwrap();
        assert_eq!(heading, "Can I move … to the Pro plan in flat …?");
    }

    #[test]
    fn a_name_is_left_out_at_the_start_and_in_lower_case() {
        for (text, expected) in [
            ("Sarah Connor here, do you ship?", "… … here, do you ship?"),
            ("sarah connor here, do you ship?", "… … here, do you ship?"),
            ("Priya wants a refund", "… wants a refund"),
            (
                "im priya raman from leeds can my husband raj get a refund",
                "im … … from … can my husband … get a refund",
            ),
            ("Can my wife have a refund?", "Can my wife have a refund?"),
            (
                "Wo finde ich meine Rechnung von Anna?",
                "Wo finde ich meine Rechnung von …?",
            ),
        ] {
            assert_eq!(heading(text, |_| Ok(false)).unwrap(), expected);
        }
    }
}
