// Shown in place of any view while the daemon wants its token.

import { hadSignedIn, signIn } from "../api.js";
import { fill, h } from "../dom.js";
import { failure, field, form, notice } from "../widgets.js";

export function signInView(linkFailed, onSignedIn) {
  const outcome = h(
    "div",
    linkFailed && notice("warn", "That link has expired or was used already. Ask for a new one."),
    !linkFailed && hadSignedIn() && notice("warn", "Your sign-in has ended. Sign in again to go on where you were."),
  );
  const wrong = notice("bad", "That is not the token. Use what “code-context token” prints.");
  const submit = ({ token }) =>
    signIn(token).then(onSignedIn, (error) => fill(outcome, error.code === "unauthorized" ? wrong : failure(error)));
  return h(
    "section.card.sign-in",
    h("h1", "Sign in"),
    h("p", "This daemon has a token. Run ", h("code", "code-context console"), " for a link, or paste the token here."),
    form(
      "fields",
      submit,
      field("CODE_CONTEXT_TOKEN", h("input", { name: "token", type: "password", required: true })),
      h("button.primary", "Sign in"),
    ),
    outcome,
    h("p.muted", "The browser does not keep the token. It gets a key that ends within a day, or with the daemon."),
  );
}
