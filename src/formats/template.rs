//! Fills in the templates under `templates/`.

use std::sync::OnceLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Error, UndefinedBehavior, Value};

/// A template that is part of the binary, compiled when first used. It has no filters and escapes nothing:
/// what a caller fills in must already be safe for the format.
pub(crate) struct Template {
    source: &'static str,
    compiled: OnceLock<Result<Environment<'static>, Error>>,
}

impl Template {
    const NAME: &str = "template";

    pub const fn new(source: &'static str) -> Template {
        Template { source, compiled: OnceLock::new() }
    }

    /// # Panics
    /// If the template is malformed or uses a variable that is not given. Neither depends on the
    /// input, and the fixtures fill every template.
    pub fn fill(&self, variables: Value) -> String {
        let environment = self.compiled.get_or_init(|| self.compile()).as_ref().expect("templates compile");
        let template = environment.get_template(Self::NAME).expect("`compile` adds it");
        template.render(variables).expect("a template is given every variable that it uses")
    }

    fn compile(&self) -> Result<Environment<'static>, Error> {
        let mut environment = Environment::empty();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(
            SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
        );
        environment.add_template(Self::NAME, self.source)?;
        Ok(environment)
    }
}
