"""Next.js, and React's own conventions."""

from code_context.frameworks.hooks.hook import DEFAULT_EXPORT, HTTP_METHODS, SCRIPT_SUFFIX, SCRIPTS, Hook, Hooks

_SEGMENT = "page|layout|template|loading|error|global-error|not-found|global-not-found|default|forbidden|unauthorized"
_METADATA = r"sitemap|robots|manifest|(?:apple-)?icon\d*|(?:opengraph|twitter)-image\d*"
_APP_FILE = rf"/app/(?:.*/)?(?:{_SEGMENT}|{_METADATA}|route){SCRIPT_SUFFIX}"
_ROOT_FILE = rf"/(?:middleware|proxy|instrumentation(?:-client)?|mdx-components){SCRIPT_SUFFIX}"

NEXT = Hooks(
    languages=SCRIPTS,
    packages=("next",),
    hooks=(
        Hook(path=rf"{_APP_FILE}|{_ROOT_FILE}|/pages/|/i18n(?:/request)?{SCRIPT_SUFFIX}", line=DEFAULT_EXPORT),
        Hook(
            path=_APP_FILE,
            names=rf"""{HTTP_METHODS} metadata generate(?:Metadata|Viewport|StaticParams|ImageMetadata|Sitemaps)
            dynamic dynamicParams revalidate fetchCache runtime preferredRegion maxDuration experimental_ppr
            viewport alt size contentType""",
        ),
        Hook(
            path="/pages/",
            names="getStaticProps getStaticPaths getServerSideProps getInitialProps config reportWebVitals",
        ),
        Hook(
            path=_ROOT_FILE,
            names="middleware proxy config register onRequestError onRouterTransitionStart useMDXComponents",
        ),
    ),
)
REMIX = Hooks(
    languages=SCRIPTS,
    packages=("@remix-run/react", "@react-router/dev"),
    hooks=(Hook(path=r"/app/(?:routes/|root\.|routes\.|entry\.)", line=r"^export\b"),),
)
REACT_EMAIL = Hooks(languages=SCRIPTS, packages=("react-email",), hooks=(Hook(path="/emails/", line=DEFAULT_EXPORT),))
