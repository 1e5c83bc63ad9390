//! The services that issue credentials, and the hosts that each one's may go to.

#[derive(Debug, PartialEq, Eq)]
pub struct Provider {
    pub title: &'static str,
    /// Words that tie a credential's name to it.
    words: &'static str,
    /// Empty for a credential that no web service takes.
    domains: &'static str,
}

const fn provider(title: &'static str, words: &'static str, domains: &'static str) -> Provider {
    Provider {
        title,
        words,
        domains,
    }
}

#[rustfmt::skip]
const PROVIDERS: &[Provider] = &[
    provider("GitHub", "github gh ghcr",
        "github.com githubusercontent.com ghcr.io ghe.com githubcopilot.com github.ai"),
    provider("AWS", "aws ecr", "amazonaws.com aws.amazon.com"),
    provider("Google", "gcloud google gcp gemini",
        "googleapis.com google.com run.app gcr.io pkg.dev cloudfunctions.net"),
    provider("Azure", "azure az",
        "azure.com azure.net microsoft.com microsoftonline.com windows.net azurecr.io"),
    provider("OpenAI", "openai", "openai.com azure.com"),
    provider("Anthropic", "anthropic claude", "anthropic.com claude.com"),
    provider("npm", "npm npmrc", "npmjs.org npmjs.com github.com"),
    provider("Hugging Face", "hf huggingface", "huggingface.co hf.co hf.space huggingface.cloud"),
    provider("Stripe", "stripe", "stripe.com"),
    provider("Slack", "slack", "slack.com"),
    provider("Discord", "discord", "discord.com discordapp.com"),
    provider("Cloudflare", "cloudflare cf", "cloudflare.com"),
    provider("Vercel", "vercel", "vercel.com"),
    provider("Twilio", "twilio", "twilio.com"),
    provider("SendGrid", "sendgrid", "sendgrid.com"),
    provider("Heroku", "heroku", "heroku.com"),
    provider("OpenRouter", "openrouter", "openrouter.ai"),
    provider("Groq", "groq", "groq.com"),
    provider("xAI", "xai", "x.ai"),
    provider("PyPI", "pypi pypirc", "pypi.org"),
    provider("RubyGems", "rubygems", "rubygems.org"),
    provider("DigitalOcean", "digitalocean", "digitalocean.com"),
    provider("Docker Hub", "dockerhub", "docker.com docker.io"),
    provider("Linear", "linear", "linear.app"),
    provider("Supabase", "supabase", "supabase.com supabase.co"),
    provider("Shopify", "shopify", "shopify.com myshopify.com"),
    provider("Doppler", "doppler", "doppler.com"),
    provider("a server of your own", "database db pgpassword postgres mysql ssh jwt", ""),
];

impl Provider {
    /// None for one that people also host themselves, such as GitLab.
    pub fn titled(title: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|provider| provider.title == title)
    }

    /// Those that a name with these lower-case words could belong to.
    pub fn named_by(words: &[String]) -> impl Iterator<Item = &'static Self> {
        PROVIDERS.iter().filter(|provider| {
            provider
                .words
                .split(' ')
                .any(|own| words.iter().any(|word| word == own))
        })
    }

    pub fn serves(&self, host: &str) -> bool {
        let is_under = |domain| {
            host.strip_suffix(domain)
                .is_some_and(|sub| sub.is_empty() || sub.ends_with('.'))
        };
        self.domains.split_whitespace().any(is_under)
    }
}
