// A view's state lives after the `#` of its address, so back and forward work and no query reaches a server's log.

export function link(view, values = {}) {
  const query = String(
    new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== "")),
  );
  return `#/${view}${query && "?"}${query}`;
}

export function here() {
  const [, view = "", query] = location.hash.match(/^#\/(\w*)\??(.*)$/s) ?? [];
  return { view, values: Object.fromEntries(new URLSearchParams(query)) };
}

export const drawAgain = () => dispatchEvent(new Event("hashchange"));

/** Asking for the address that is shown asks the daemon again. */
export function go(address) {
  if (address === location.hash) drawAgain();
  else location.hash = address;
}

/** Keep something with this entry of the history, for when it is shown again. */
export function remember(state) {
  history.replaceState({ ...history.state, ...state }, "");
}

/** Note a small change of state without drawing again or adding to the history. */
export function amend(values) {
  history.replaceState(history.state, "", link(here().view, { ...here().values, ...values }));
}

export const sourceLink = (project, path, line, end) => link("source", { project, path, line, end });
export const symbolLink = (project, symbol) => link("symbol", { project, symbol });
/** For a name in code, of which it is not known what it means there. */
export const nameLink = (project, symbol) => link("symbol", { project, symbol, guess: 1 });
/** A row's file as the tools take it: one in a dependency comes after the name and version of that. */
export const filePlace = (row) => (row.package ? `${row.package}@${row.version}:${row.path}` : row.path);
/** For a row that has a `chunk_id`, which lasts through edits and tells overloads apart. */
export const definitionLink = (project, row) =>
  link("symbol", { project, symbol: row.qualified_name ?? row.symbol, path: filePlace(row), id: row.chunk_id });

/** For a place written `path:line`. */
export function placeLink(project, place) {
  const colon = place.lastIndexOf(":");
  return sourceLink(project, place.slice(0, colon), place.slice(colon + 1));
}

/** The project in the address, or else the one that this tab last looked at, if it is among `ids`. */
export function chosenProject(values, ids) {
  if (values.project) sessionStorage.setItem("code-context.project", values.project);
  const last = sessionStorage.getItem("code-context.project");
  return values.project ?? (ids.includes(last) ? last : ids[0]);
}
