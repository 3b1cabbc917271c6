"""Tokens that their issuers give a shape of their own. These are secrets wherever they stand."""

import re
from collections.abc import Iterator

from code_context.sources.secrets.scan import ScannedText, SignScanner
from code_context.sources.secrets.values import Span, words_of

_ALNUM, _WORD, _HEX, _BASE64 = "[A-Za-z0-9]", "[A-Za-z0-9_-]", "[a-f0-9]", "[A-Za-z0-9+/]"

# For each issuer, what a token starts with, and what follows. The start stays readable: it says what was masked.
SHAPES = {
    "1Password": ("ops_", rf"eyJ{_WORD}{{40,}}"),
    "age": ("AGE-SECRET-KEY-", "1[A-Z0-9]{50,}"),
    "Alibaba Cloud": ("LTAI", f"{_ALNUM}{{16,24}}"),
    "Anthropic, OpenAI, OpenRouter": ("sk-(?:ant-|proj-|svcacct-|admin-|or-|lf-)?", f"{_WORD}{{20,}}"),
    "Artifactory": ("AKCp|cmVmdGtu", f"{_ALNUM}{{50,}}"),
    "Atlassian": ("ATATT3|ATCTT3|ATBB", "[A-Za-z0-9_=-]{28,}"),
    "AWS": ("AKIA|ASIA|ABIA|ACCA", "[A-Z0-9]{16}"),
    "AWS Bedrock": ("ABSK", f"{_BASE64}{{100,}}=*"),
    "Brevo": ("xkeysib-|xsmtpsib-", f"{_WORD}{{64,}}"),
    "Buildkite": ("bk(?:ua|aa|ct)_", f"{_ALNUM}{{40,}}"),
    "CircleCI": ("CCI(?:PAT|PRJ)_", f"{_WORD}{{40,}}"),
    "crates.io": ("cio", f"{_ALNUM}{{32}}"),
    "Databricks": ("dapi", f"{_HEX}{{32}}"),
    "DigitalOcean": ("do[opr]_v1_", f"{_HEX}{{64}}"),
    "Discord": (r"discord(?:app)?\.com/api/webhooks/[0-9]+/", f"{_WORD}{{40,}}"),
    "Django": ("django-insecure-", "[a-z0-9!@#$%^&*()_=+-]{30,}"),
    "Docker Hub": ("dckr_(?:pat|oat)_", f"{_WORD}{{20,}}"),
    "Doppler": (r"dp\.(?:pt|st|sa|ct)\.", "[A-Za-z0-9_.-]{40,}"),
    "Figma": ("figd_", f"{_WORD}{{38,}}"),
    "Fly.io": ("fo1_|fm[12][ar]?_", "[A-Za-z0-9+/_-]{40,}=*"),
    "GitHub": ("gh[pousr]_|github_pat_", "[A-Za-z0-9_]{20,}"),
    "GitLab": ("gl(?:pat|ptt|dt|rt|cbt|ft|imt|agent|oas|soat)-|GR1348941", rf"{_WORD}{{20,}}(?:\.[0-9a-z]+)*"),
    "Google": (r"AIza|GOCSPX-|ya29\.|1//0", f"{_WORD}{{24,}}"),
    "Grafana": ("glsa_|glc_", "[A-Za-z0-9_+/]{32,}=*"),
    "Groq, Perplexity, Replicate, xAI": ("gsk_|pplx-|r8_|xai-", f"{_ALNUM}{{36,}}"),
    "HashiCorp": (rf"hv[sbr]\.|{_ALNUM}{{14}}\.atlasv1\.", f"{_WORD}{{24,}}"),
    "Heroku": ("HRKU-", f"{_WORD}{{36,}}"),
    "Hugging Face": ("hf_|api_org_", f"{_ALNUM}{{30,}}"),
    "JSON Web Token": ("eyJ", rf"{_WORD}{{8,}}\.{_WORD}{{8,}}\.{_WORD}{{8,}}"),
    "LangSmith, Pinecone": ("lsv2_(?:pt|sk)_|pcsk_", "[A-Za-z0-9_]{40,}"),
    "Linear": ("lin_(?:api|oauth)_", f"{_ALNUM}{{32,}}"),
    "Mailchimp": ("", f"{_HEX}{{32}}-us[0-9]{{1,2}}"),
    "Mailgun": ("key-", f"{_HEX}{{32}}"),
    "Microsoft Entra": ("", "[A-Za-z0-9_~.-]{3}[78]Q~[A-Za-z0-9_~.-]{31,34}"),
    "Netlify": ("nfp_", f"{_ALNUM}{{36,}}"),
    "New Relic": ("NR(?:AK|II|AA)-", f"{_WORD}{{27,}}"),
    "Notion": ("ntn_|secret_", f"{_ALNUM}{{43,}}"),
    "npm": ("npm_", f"{_ALNUM}{{30,}}"),
    "NuGet": ("oy2", "[a-z0-9]{43}"),
    "PlanetScale": ("pscale_(?:tkn|pw|oauth)_", f"{_WORD}{{32,}}"),
    "Postman": ("PMAK-", f"{_WORD}{{50,}}"),
    "Pulumi": ("pul-", f"{_HEX}{{40}}"),
    "PyPI": ("pypi-", f"{_WORD}{{50,}}"),
    "RubyGems": ("rubygems_", f"{_HEX}{{48}}"),
    "SendGrid": (r"SG\.", rf"{_WORD}{{16,}}\.{_WORD}{{16,}}"),
    "Sentry": ("sntry[su]_", "[A-Za-z0-9+/=_]{40,}"),
    "Shopify": ("shp(?:at|ca|pa|ss)_", f"{_ALNUM}{{32,}}"),
    "Slack": (r"xox[abeoprs]-|xapp-", "[0-9][A-Za-z0-9-]{16,}"),
    "Slack webhook": (r"hooks\.slack\.com/(?:services|workflows|triggers)/", "[A-Za-z0-9/]{30,}"),
    "SonarQube": ("sq[uap]_", f"{_HEX}{{40}}"),
    "Square": ("sq0(?:atp|csp)-", f"{_WORD}{{22,}}"),
    "Stripe": ("[sr]k_(?:live|test|prod)_|whsec_", f"{_ALNUM}{{16,}}"),
    "Supabase": ("sbp_|sb_secret_", f"{_WORD}{{30,}}"),
    "Tailscale": ("tskey-", "[A-Za-z0-9-]{30,}"),
    "Telegram": ("(?:bot)?[0-9]{8,10}:", f"AA{_WORD}{{32,}}"),
    "Twilio": ("SK", f"{_HEX}{{32}}"),
}

# An escape, as in "\nghp_...", ends a word too.
SIGN = rf"(?:\b|\\[nrt])(?:{'|'.join(f'(?:{start}){rest}' for start, rest in SHAPES.values())})"
_TOKEN = SignScanner(SIGN)
_START = rf"(?:\\[nrt])?(?:{'|'.join(f'(?:{start})(?={rest})' for start, rest in SHAPES.values())})"


def tokens_in(text: ScannedText) -> Iterator[Span]:
    characters = text.characters
    for start, end in _TOKEN.spans(text):
        known = re.compile(_START).match(characters, start, end)
        goes_on = characters[end : end + 1].isalnum()
        if known and not goes_on and _is_generated(characters[known.end() : end]):
            yield known.end(), end


def _is_generated(rest: str) -> bool:
    """`sk-button-primary-outline` is a class in a style sheet, and `ghp_xxxx...` a placeholder."""
    parts = re.split("[-_]", rest)
    is_words = len(parts) > 1 and all(len(part) < 16 and len(words_of(part)) <= 2 for part in parts)
    is_name = is_words and sum(map(str.isdigit, rest)) < 5
    return not is_name and rest.strip("xX") != ""
