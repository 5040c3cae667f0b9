//! Operations that need no index. Their items are bytes.

use trommel::{Analyzer, Document, Query, Tokens};

use crate::Result;
use crate::catalogue::{Catalogue, Product};
use crate::timer::Timer;

pub fn time(timer: &Timer, catalogue: &Catalogue) -> Result {
    let products = &catalogue.samples;
    let documents: Vec<Document> = products.iter().map(Product::document).collect::<Result<_>>()?;
    let lines: Vec<String> = documents.iter().map(Document::to_json).collect();
    timer.mean_row("Document::from_json", &lines, |line| Ok(Document::from_json(line).map(|_| line.len() as u64)?))?;
    timer.mean_row("serde_json, for scale", &lines, |line| {
        Ok(serde_json::from_str::<serde_json::Value>(line).map(|_| line.len() as u64)?)
    })?;
    timer.mean_row("Document::to_json", &documents, |document| Ok(document.to_json().len() as u64))?;
    timer
        .mean_row("Document::from_serde", products, |product| product.document().map(|_| product.text.len() as u64))?;
    timer.mean_row("Document::to_serde", &documents, |each| Ok(each.to_serde::<Product>()?.text.len() as u64))?;

    for name in ["default", "standard", "whitespace", "english", "german", "ngrams-2-4"] {
        let analyzer = Analyzer::named(name)?;
        timer.prepared_row(
            &format!("Analyzer::tokenize, {name}"),
            || Ok(Tokens::new()),
            |tokens| {
                products.iter().for_each(|product| analyzer.tokenize(&product.text, tokens));
                Ok(products.iter().map(|product| product.text.len() as u64).sum())
            },
        )?;
    }

    let texts = catalogue.inputs(|product| format!("+text:({}) -tags:old serial:[1 TO 9]", product.words(4).join(" ")));
    let queries: Vec<Query> = texts.iter().map(|text| Query::parse(text)).collect::<trommel::Result<_>>()?;
    timer.mean_row("Query::parse", &texts, |text| Ok(Query::parse(text).map(|_| text.len() as u64)?))?;
    timer.mean_row("Query::to_string", &queries, |query| Ok(query.to_string().len() as u64))
}
