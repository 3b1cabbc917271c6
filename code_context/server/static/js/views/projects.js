// All projects, and a form that adds one.

import { tool } from "../api.js";
import { fill, h } from "../dom.js";
import { known, onEvent } from "../live.js";
import { refresh } from "../loading.js";
import { empty, failure, field, form, notice } from "../widgets.js";
import { projectCard } from "./project_card.js";

export function projectsView(_values, signal) {
  const [list, none] = [h("div.stack"), h("div")];
  const cards = new Map();
  let added = null;

  function draw() {
    for (const [id, { element, path, shown }] of cards) {
      if (known.get(id)?.project.path === path) continue;
      shown.abort();
      element.remove();
      cards.delete(id);
    }
    [...known.keys()].sort().forEach((id, at) => {
      if (cards.has(id)) return;
      const [{ project }, shown] = [known.get(id), new AbortController()];
      const element = projectCard(project, AbortSignal.any([signal, shown.signal]));
      cards.set(id, { element, path: project.path, shown });
      list.insertBefore(element, list.children[at] ?? null);
    });
    refresh(none, !cards.size && welcome());
    // Its event may come before or after the answer that it was added.
    const card = cards.get(added)?.element;
    if (!card) return;
    added = null;
    card.querySelector("[data-item]").focus();
    card.dispatchEvent(new Event("index"));
  }
  onEvent(signal, (name) => ["ready", "project"].includes(name) && draw());

  function onAdded(id) {
    added = id;
    draw();
  }
  return [h("h1", "Projects"), addForm(onAdded), none, list];
}

function addForm(onAdded) {
  const problem = h("div");
  async function submit({ path, id }, element) {
    const before = new Set(known.keys());
    try {
      const { project_id } = await tool("register_project", { path, project_id: id.trim() || null });
      element.reset();
      fill(problem, before.has(project_id) && notice("busy", `That folder is a project already, as ${project_id}.`));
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
