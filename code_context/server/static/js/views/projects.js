// All projects, and a form that adds one.

import { projects, tool } from "../api.js";
import { fill, h } from "../dom.js";
import { poll, refresh } from "../loading.js";
import { empty, failure, field, form } from "../widgets.js";
import { projectCard } from "./project_card.js";

const LIST_MILLISECONDS = 5000;

export function projectsView(_values, signal) {
  const list = h("div.stack");
  const problem = h("div");
  const cards = new Map();

  // Agents register projects too, so the list is live.
  async function look() {
    const listed = new Map((await projects(signal)).map((it) => [it.project_id, it]));
    for (const [id, { element, shown }] of cards) {
      if (listed.has(id)) continue;
      shown.abort();
      element.remove();
      cards.delete(id);
    }
    [...listed.values()].forEach((project, at) => {
      if (cards.has(project.project_id)) return;
      const shown = new AbortController();
      const element = projectCard(project, AbortSignal.any([signal, shown.signal]), { onRemoved: () => lookNow() });
      cards.set(project.project_id, { element, shown });
      list.insertBefore(element, list.children[at] ?? null);
    });
    refresh(problem, !listed.size && welcome());
    list.hidden = false;
    return LIST_MILLISECONDS;
  }
  const lookNow = poll(signal, look, (error) => {
    list.hidden = true;
    refresh(
      problem,
      failure(error, () => lookNow()),
    );
  });

  async function added(id) {
    await lookNow();
    const card = cards.get(id)?.element;
    card?.querySelector("[data-item]").focus();
    card?.dispatchEvent(new Event("index"));
  }
  return [h("h1", "Projects"), addForm(added), problem, list];
}

function addForm(onAdded) {
  const problem = h("div");
  async function submit({ path, id }, element) {
    try {
      const { project_id } = await tool("register_project", { path, project_id: id.trim() || null });
      element.reset();
      fill(problem);
      onAdded(project_id);
    } catch (error) {
      fill(problem, failure(error));
    }
  }
  const path = h("input", { name: "path", required: true, placeholder: "/absolute/path/to/repository" });
  const id = h("input", { name: "id", placeholder: "the folder’s name" });
  const fields = [field("Folder on the daemon’s machine", path), field("Id (optional)", id)];
  return [form("fields", submit, fields, h("button.primary", "Add and index")), problem];
}

function welcome() {
  return empty(
    "No projects yet",
    ["Add a folder above, or run ", h("code", "code-context index"), " in a repository. "],
    ["An agent that you set up with ", h("code", "code-context install"), " adds its own on its first question."],
  );
}
