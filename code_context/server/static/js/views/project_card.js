// One project's live state, and what can be done to it.

import { link } from "../address.js";
import { tool, WHOLE } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, number, timeLeft } from "../format.js";
import { known, onEvent } from "../live.js";
import { refresh, serially } from "../loading.js";
import { badge, confirmed, failure, notice, progress } from "../widgets.js";
import { forPeople } from "../wording.js";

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

/**
 * Its state comes from events, and its counts from a status, which `onStatus` gets too: null while there is none.
 * The card is of one folder, and lasts until `signal` aborts.
 */
export function projectCard({ project_id, path }, signal, onStatus) {
  const [state, live, outcome] = [h("span"), h("div.live"), h("div")];
  const current = () => known.get(project_id)?.project.state;
  const indexButton = h("button", { onclick: () => index(current() === "ready") });
  let status = null;

  function draw() {
    if (!current()) return;
    if (current() === "failed") status = null;
    refresh(state, badge(...STATES[current()]));
    refresh(live, describe(known.get(project_id), status));
    refresh(indexButton, current() === "not_started" ? "Index" : "Re-index");
    onStatus?.(status);
  }

  // Asking tries a failed project again, so a failure must never be a reason to ask.
  const count = serially(async () => {
    const fresh = await tool("get_index_status", { project_id, ...WHOLE }, signal).catch(() => null);
    if (["ready", "empty"].includes(fresh?.state)) status = fresh;
    draw();
  });
  // With many projects, only those near the window are asked about.
  const sighting = new IntersectionObserver(
    (entries) => {
      if (!entries.at(-1).isIntersecting) return;
      sighting.disconnect();
      count();
    },
    { rootMargin: "100%" },
  );
  signal.addEventListener("abort", () => sighting.disconnect());
  onEvent(signal, (name, fields) => {
    if (name !== "ready" && fields.project_id !== project_id) return;
    if (name === "ready" || (name === "job" && fields.state === "done")) sighting.observe(live);
    draw();
  });

  async function act(waiting, work) {
    fill(outcome, waiting && notice("busy", waiting));
    fill(outcome, await work().catch((error) => !signal.aborted && failure(error)));
    count();
  }

  const index = (force) =>
    act(null, async () => {
      try {
        const after = await tool("index_project", { project_id, force }, signal);
        return force && after.state === "ready" && notice("good", `Read all ${counted(after.files, "file")} again.`);
      } catch (error) {
        // The card shows a project's own failure, for just as long as it lasts.
        if (!(await tool("get_index_status", { project_id }, signal)).error) throw error;
      }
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
          problems.map((problem) => h("li", forPeople(problem))),
        ),
        !repair && h("button", { onclick: () => check(true) }, "Repair"),
      );
    });

  async function remove() {
    const text = `Its index is deleted. ${path}, its notes and its checkpoints are untouched.`;
    if (!(await confirmed(`Remove ${project_id}?`, text, "Remove", signal))) return;
    await tool("remove_project", { project_id }).catch((error) => fill(outcome, failure(error)));
  }

  const title = h("h2", h("a", { href: link("project", { project: project_id }), "data-item": true }, project_id));
  const page = (view, label) => h("a.button", { href: link(view, { project: project_id }) }, label);
  const actions = h(
    "div.actions",
    [page("search", "Search"), page("map", "Map"), page("routes", "Routes"), indexButton],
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

function describe({ project, job, vectors }, status) {
  if (project.error) return notice("bad", h("p", forPeople(project.error)), "Once that is mended, choose Re-index.");
  if (project.state === "not_started") return h("p.muted", ADVICE.not_started);
  return [
    h("dl.counts", status && counts(status)),
    h("div.meters", textMeter(project, job), vectorMeter(vectors)),
    project.state === "empty" && notice("warn", ADVICE.empty),
  ];
}

function counts(status) {
  const skipped = Object.values(status.skipped_counts).reduce((sum, count) => sum + count, 0);
  const href = link("project", { project: status.project_id });
  const count = (label, value) => h("div", h("dt", label), h("dd", value));
  return [
    ["files", "symbols", "chunks"].map((name) => count(name, number(status[name]))),
    count("skipped files and folders", h("a", { href, "aria-label": `${skipped} skipped` }, number(skipped))),
  ];
}

const meter = (label, percent, text) => h("div.meter", h("span", label), progress(label, percent), h("p.muted", text));

function textMeter({ freshness }, job) {
  const label = "Text and symbols";
  if (job?.state === "running") return meter(label, job.percent, `${job.detail}${timeLeft(job.seconds_left)}`);
  const how = freshness === "watched" ? "watched, and changes are read before each answer" : freshness;
  return meter(label, 100, `Indexed. The folder is ${how}.`);
}

function vectorMeter({ state, level, percent, seconds_left, detail, model } = {}) {
  if (state === "complete") return meter("Vectors", 100, `Complete at the level of ${level} (${model})`);
  if (state === "off") return meter("Vectors", 0, `Off${detail ? `: ${detail}` : ""}. Search uses words and symbols.`);
  if (state === "failed")
    return notice("warn", h("p", `Vectors failed: ${detail}`), "Search works without. Re-index retries.");
  if (!detail) return meter("Vectors", null, "Waiting for text and symbols");
  const finished = level === "none" ? "" : ` The level of ${level} is done.`;
  const doing = detail[0].toUpperCase() + detail.slice(1);
  return meter("Vectors", percent, `${doing}: ${Math.round(percent ?? 0)}%${timeLeft(seconds_left)}.${finished}`);
}
