//! How links are made. `serve` records these, and other commands use what it recorded unless they are
//! given their own.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{BoolishValueParser, PossibleValuesParser};
use domain::code::{Alphabet, Class, Lengths, Recipe, Strategy};
use domain::{BaseUrl, Schemes};
use service::storage::{LinkSettings, Placement};

use super::secrets::secret;

#[derive(Args)]
#[command(next_help_heading = "Links")]
pub struct Links {
    /// What short links start with, which may have a path; with https, signing in needs HTTPS
    /// [default: from the domain, or else the listen address]
    #[arg(long, env = "PITH_BASE_URL", value_name = "URL")]
    pub base_url: Option<BaseUrl>,
    /// The schemes that destinations may use, never javascript, data, file or vbscript
    /// [default: http,https,mailto,tel]
    #[arg(long, env = "PITH_SCHEMES", value_name = "LIST")]
    schemes: Option<Schemes>,
    /// Keep one link per destination in a workspace [default: false]
    #[arg(long, env = "PITH_ONE_TO_ONE", value_name = "BOOL")]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    one_to_one: Option<bool>,
    /// Fetch the title of each new link's page [default: true]
    #[arg(long, env = "PITH_FETCH_TITLES", value_name = "BOOL")]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    fetch_titles: Option<bool>,
    /// How a new link's shard is chosen: region, round-robin or hash
    /// [default: region, and with none round-robin]
    #[arg(long, env = "PITH_PLACEMENT", value_name = "HOW")]
    placement: Option<Placement>,
    #[command(flatten)]
    codes: Codes,
}

#[derive(Args)]
#[command(next_help_heading = "Codes")]
struct Codes {
    /// How codes are made: random, hash, hash-chain, salted-hash or sequence [default: random]
    #[arg(long, env = "PITH_CODES", value_name = "STRATEGY")]
    codes: Option<Strategy>,
    /// The shortest generated code, from 4 to 12 [default: 6]
    #[arg(long, env = "PITH_CODE_LENGTH", value_name = "N")]
    code_length: Option<u8>,
    /// The longest generated code [default: 8, or the shortest if greater]
    #[arg(long, env = "PITH_CODE_MAX_LENGTH", value_name = "N")]
    code_max_length: Option<u8>,
    /// 36 leaves out capital letters [default: 62]
    #[arg(long, env = "PITH_CODE_BASE", value_name = "N")]
    #[arg(value_parser = PossibleValuesParser::new(["62", "36"]))]
    code_base: Option<String>,
    /// Use 0, o, O, 1, l and I, which are easily taken for each other in print
    /// [default: false for random and salted-hash, else true]
    #[arg(long, env = "PITH_CODE_LOOK_ALIKES", value_name = "BOOL")]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    code_look_alikes: Option<bool>,
    /// This node takes the numbers that are K modulo N, and leases no blocks
    #[arg(long, env = "PITH_SEQUENCE_CLASS", value_name = "K/N")]
    sequence_class: Option<Class>,
    /// A secret that hides the order of a sequence
    #[arg(long, env = "PITH_SEQUENCE_KEY", hide_env_values = true, value_name = "TEXT")]
    sequence_key: Option<String>,
    /// A file that holds that secret
    #[arg(long, env = "PITH_SEQUENCE_KEY_FILE", value_name = "FILE")]
    sequence_key_file: Option<PathBuf>,
}

impl Links {
    pub fn over(&self, base: &LinkSettings) -> Result<LinkSettings> {
        Ok(LinkSettings {
            base_url: self.base_url.as_ref().unwrap_or(&base.base_url).clone(),
            schemes: self.schemes.as_ref().unwrap_or(&base.schemes).clone(),
            codes: self.codes.over(&base.codes)?,
            idling: base.idling,
            check_hours: base.check_hours,
            placement: self.placement.unwrap_or(base.placement),
            one_to_one: self.one_to_one.unwrap_or(base.one_to_one),
            fetch_titles: self.fetch_titles.unwrap_or(base.fetch_titles),
        })
    }
}

impl Codes {
    fn over(&self, base: &Recipe) -> Result<Recipe> {
        let strategy = self.codes.unwrap_or(base.strategy);
        let lengths = match (self.code_length, self.code_max_length) {
            (None, None) => base.lengths,
            (shortest, longest) => Lengths::new(shortest.unwrap_or(base.lengths.shortest()), longest)?,
        };
        strategy.check_length(self.code_max_length.unwrap_or(lengths.shortest()))?;
        let usual = if strategy == base.strategy { base.alphabet } else { Recipe::usual(strategy).alphabet };
        let alphabet = Alphabet {
            no_capitals: self.code_base.as_ref().map_or(base.alphabet.no_capitals, |base| base == "36"),
            no_look_alikes: self.code_look_alikes.map_or(usual.no_look_alikes, |is_used| !is_used),
        };
        let key = secret("PITH_SEQUENCE_KEY", &self.sequence_key, &self.sequence_key_file)?;
        Ok(Recipe {
            strategy,
            lengths,
            alphabet,
            key: key.or(base.key.clone()),
            class: self.sequence_class.or(base.class),
        })
    }
}
