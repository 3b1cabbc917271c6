// One project's live state, and what can be done to it.

import { link } from "../address.js";
import { tool, WHOLE } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, number, timeLeft } from "../format.js";
import { poll, refresh } from "../loading.js";
import { badge, confirmed, failure, notice, progress } from "../widgets.js";

const BUSY_MILLISECONDS = 1000;
// Where a folder is not watched, each status sweeps it.
const IDLE_MILLISECONDS = 10_000;
const STATES = {
  not_started: ["Not indexed"],
  indexing: ["Indexing", "busy"],
  ready: ["Ready", "good"],
  empty: ["Empty", "warn"],
  failed: ["Failed", "bad"],
};
const ADVICE = {
  not_started: "Choose Index, or just ask a question: the first one indexes it.",
  empty: "No file here can be indexed. Check the folder, and the reasons for its skipped files.",
};

/** The card indexes its project when it is sent an `index` event. `onStatus` gets every status. */
export function projectCard({ project_id, path }, signal, { onRemoved, onStatus }) {
  const [state, live, outcome] = [h("span"), h("div.live"), h("div")];
  const indexButton = h("button", { onclick: () => index(status?.state === "ready") }, "Re-index");
  let status;
  let working = 0;

  const isVisible = () => live.getBoundingClientRect().top < 2 * innerHeight;
  async function look() {
    // With many projects, only those near the window are asked about.
    if (live.isConnected && !isVisible()) return BUSY_MILLISECONDS;
    status = await tool("get_index_status", { project_id, ...WHOLE }, signal);
    refresh(state, badge(...STATES[status.state]));
    refresh(live, describe(status));
    refresh(indexButton, status.state === "not_started" ? "Index" : "Re-index");
    onStatus?.(status);
    const isBusy = status.state === "indexing" || (status.state === "ready" && status.vectors.state === "running");
    return isBusy || working ? BUSY_MILLISECONDS : IDLE_MILLISECONDS;
  }
  let lookNow = () => {};
  // Once the card is on the page, where its place can be measured.
  setTimeout(() => (lookNow = poll(signal, look, (error) => refresh(live, failure(error)))));

  async function act(waiting, work) {
    fill(outcome, waiting && notice("busy", waiting));
    working += 1;
    setTimeout(() => lookNow(), 200);
    fill(outcome, await work().catch((error) => !signal.aborted && failure(error)));
    working -= 1;
    lookNow();
  }

  const index = (force) =>
    act(null, async () => {
      const after = await tool("index_project", { project_id, force }, signal);
      return force && after.state === "ready" && notice("good", `Read all ${counted(after.files, "file")} again.`);
    });

  const check = (repair) =>
    act(repair ? "Repairing the index…" : "Checking the index…", async () => {
      const { ok, problems } = await tool("check_index", { project_id, repair }, signal);
      if (!problems.length) return notice("good", "No problem in the database, the word index, vectors or disk space.");
      const next = repair
        ? "Not all could be mended. Remove the project and add it again."
        : "The check found problems.";
      return notice(
        ok ? "good" : "bad",
        h("strong", ok ? "Mended." : next),
        h(
          "ul",
          problems.map((problem) => h("li", problem)),
        ),
        !repair && h("button", { onclick: () => check(true) }, "Repair"),
      );
    });

  async function remove() {
    const text = `Its index is deleted. ${path}, its notes and its checkpoints are untouched.`;
    if (!(await confirmed(`Remove ${project_id}?`, text, "Remove"))) return;
    await tool("remove_project", { project_id }).then(onRemoved, (error) => fill(outcome, failure(error)));
  }

  const title = h("h2", h("a", { href: link("project", { project: project_id }), "data-item": true }, project_id));
  const actions = h(
    "div.actions",
    h("a.button", { href: link("search", { project: project_id }) }, "Search"),
    h("a.button", { href: link("map", { project: project_id }) }, "Map"),
    indexButton,
    h("button", { onclick: () => check(false) }, "Check"),
    h("button.danger", { onclick: remove }, "Remove"),
  );
  return h(
    "article.card.project",
    { "aria-label": project_id, onindex: () => index(false) },
    h("header", title, state, h("span.path.muted", path), actions),
    live,
    outcome,
  );
}

function describe(status) {
  if (status.error) return notice("bad", h("p", status.error), "Mend that and choose Re-index, or remove the project.");
  if (status.state === "not_started") return h("p.muted", ADVICE.not_started);
  const skipped = Object.values(status.skipped_counts).reduce((sum, count) => sum + count, 0);
  const details = link("project", { project: status.project_id });
  const count = (label, value) => h("div", h("dt", label), h("dd", value));
  return [
    h(
      "dl.counts",
      ["files", "symbols", "chunks"].map((name) => count(name, number(status[name]))),
      count("skipped", h("a", { href: details, "aria-label": `${skipped} skipped` }, number(skipped))),
    ),
    h("div.meters", textMeter(status), vectorMeter(status.vectors)),
    status.state === "empty" && notice("warn", ADVICE.empty),
  ];
}

const meter = (label, percent, text) => h("div.meter", h("span", label), progress(label, percent), h("p.muted", text));

function textMeter({ progress: job, pending_files, freshness }) {
  const label = "Text and symbols";
  if (job) {
    const text = `${number(job.done)} of ${counted(job.total, "file")}${timeLeft(job.seconds_left)}`;
    return meter(label, job.total ? (100 * job.done) / job.total : null, text);
  }
  if (pending_files) return meter(label, null, `${counted(pending_files, "changed file")} to read`);
  return meter(label, 100, `Up to date, ${freshness === "watched" ? "watching for changes" : freshness}`);
}

function vectorMeter({ state, level, percent, seconds_left, detail, model }) {
  if (state === "complete") return meter("Vectors", 100, `Complete at the level of ${level} (${model})`);
  if (state === "off") return meter("Vectors", 0, `Off${detail ? `: ${detail}` : ""}. Search uses words and symbols.`);
  if (state === "failed")
    return notice("warn", h("p", `Vectors failed: ${detail}`), "Search works without. Re-index retries.");
  if (!detail) return meter("Vectors", null, "Waiting for text and symbols");
  const finished = level === "none" ? "" : ` The level of ${level} is done.`;
  const doing = detail[0].toUpperCase() + detail.slice(1);
  return meter("Vectors", percent, `${doing}: ${Math.round(percent ?? 0)}%${timeLeft(seconds_left)}.${finished}`);
}
