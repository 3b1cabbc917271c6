// What the daemon is doing: jobs, memory, tool calls and its log.

import { amend, link } from "../address.js";
import { activity } from "../api.js";
import { fill, h } from "../dom.js";
import { clock, counted, latency, megabytes, moment, number, timeLeft } from "../format.js";
import { onEvent } from "../live.js";
import { refresh, serially } from "../loading.js";
import { badge, card, failure, progress, table } from "../widgets.js";
import { forPeople } from "../wording.js";

const PAUSE_MILLISECONDS = 1000;
const CALLERS = { mcp: "MCP", json: "JSON", console: "console" };
const TONES = { ok: "good", done: "good", running: "busy", cancelled: "warn" };
const outcome = (name) => badge(name.replaceAll("_", " "), TONES[name] ?? "bad");

export function activityView(values, signal) {
  const [about, problem, tiles, jobs, memory, calls] = [
    h("p.muted"),
    h("div"),
    h("dl.tiles"),
    h("div.jobs"),
    h("div"),
    h("div.calls"),
  ];
  const log = h("div.log", { tabindex: 0, role: "region", "aria-label": "Log" });
  const onchange = () => {
    amend({ own: own.checked ? 1 : null });
    lookNow();
  };
  const own = h("input", { type: "checkbox", checked: Boolean(values.own), onchange });

  async function look() {
    const report = await activity(signal);
    const shown = report.calls.filter((call) => own.checked || call.caller !== "console");
    fill(problem);
    refresh(about, `Version ${report.version}, started ${moment(report.started_at)}. As of ${clock(report.now)}.`);
    refresh(tiles, totals(report, shown));
    refresh(jobs, jobTable(report.jobs));
    refresh(memory, memoryTable(report.processes));
    refreshKeepingPlace(calls, callTable(shown));
    const isAtEnd = log.scrollTop + log.clientHeight >= log.scrollHeight - 4;
    refresh(log, report.log.length ? report.log.map(logLine) : h("p.muted", "Nothing is logged yet."));
    if (isAtEnd) log.scrollTop = log.scrollHeight;
  }
  const lookNow = serially(async () => {
    await look().catch((error) => signal.aborted || refresh(problem, failure(error, lookNow)));
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  });
  onEvent(signal, (name) => name === "lost" || lookNow());

  return [
    h("header.heading", h("h1", "Activity"), about),
    problem,
    tiles,
    h("div.columns", card("Jobs", jobs), card("Memory", memory)),
    h("section.card", h("header", h("h2", "Recent tool calls"), h("label.muted", own, "Include the console’s")), calls),
    card("Log", log),
  ];
}

function refreshKeepingPlace(element, content) {
  const { scrollTop = 0, scrollLeft = 0 } = element.firstElementChild ?? {};
  refresh(element, content);
  element.firstElementChild.scrollTo(scrollLeft, scrollTop);
}

function totals({ jobs, processes }, calls) {
  const ended = calls.filter((call) => call.outcome === "ok");
  const quantile = (name, share) => ended.map((it) => it[name]).sort((a, b) => a - b)[Math.floor(share * ended.length)];
  const tile = (label, value, note) => h("div.card", h("dt", label), h("dd", value), h("dd.muted", note));
  const ofCalls = (label, name, format) =>
    ended.length
      ? tile(label, format(quantile(name, 0.5)), `95% within ${format(quantile(name, 0.95))}`)
      : tile(label, "–", "no call yet");
  const inState = (state) => jobs.filter((job) => job.state === state).length;
  const bytes = processes.reduce((sum, it) => sum + it.resident_bytes, 0);
  return [
    tile("Memory in use", megabytes(bytes), counted(processes.length, "process", "processes")),
    tile("Jobs running", inState("running"), `${inState("failed") || "none"} failed`),
    ofCalls("Median latency", "milliseconds", latency),
    ofCalls("Median reply, characters", "characters", number),
  ];
}

function jobTable(jobs) {
  if (!jobs.length)
    return h("p.muted", "No job has run since the daemon started. One starts when a question finds a changed file.");
  const row = (job) => [
    h("a.clipped", { href: link("project", { project: job.project_id }), title: job.project_id }, job.project_id),
    job.kind,
    outcome(job.state),
    [job.state === "running" && progress(job.kind, job.percent), forPeople(job.detail), timeLeft(job.seconds_left)],
    job.ended_at ? clock(job.ended_at) : "",
  ];
  return table(["Project", "Job", "State", "Detail", "#Ended"], jobs.map(row));
}

const memoryTable = (processes) =>
  table(
    ["Process", "#Id", "#Resident"],
    processes.map((it) => [it.role, it.pid, megabytes(it.resident_bytes)]),
  );

function callTable(calls) {
  if (!calls.length) {
    return h("p.muted", "No agent has called yet. Set one up with ", h("code", "code-context install CLIENT"), ".");
  }
  const row = (call) => [
    clock(call.started_at),
    h("span.path", call.tool),
    call.project,
    CALLERS[call.caller],
    outcome(call.outcome),
    call.milliseconds == null ? "" : latency(call.milliseconds),
    call.characters == null ? "" : number(call.characters),
  ];
  return table(["Time", "Tool", "Project", "Through", "Outcome", "#Latency", "#Characters"], calls.map(row));
}

function logLine(line) {
  const [, time, level, message] = line.match(/^(\d{4}-\S+ [\d:]+),\d+ ([A-Z]+) (.*)/s) ?? [];
  if (!level) return h("div", line);
  const tone = { INFO: "muted", WARNING: "warn" }[level] ?? "bad";
  return h("div", h("span.muted", time), " ", h("span", { class: tone }, level), " ", message);
}
