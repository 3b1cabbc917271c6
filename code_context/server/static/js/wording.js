// The daemon's errors advise agents, who have tools and arguments. A person here has pages and buttons.

const ADVICE = [
  ["get_index_status with path says why", "The project’s page says why"],
  ["get_index_status shows the progress", "the project’s page shows the progress"],
  ["call remove_project", "remove the project"],
  ["Call list_projects", "See the projects"],
  ["Call register_project with its project's folder", "Add its project’s folder under Projects"],
  ["call register_project with it", "add it under Projects"],
  ["search_code finds code by what it does", "Search finds code by what it does"],
  ["get_overview lists the routes", "The project’s Routes page lists them"],
  [" get_outline with package lists its files.", ""],
  ["get_outline lists its files", "Its map shows what is in it"],
  ["use mode=literal", "search as Text"],
  [/The cursor is .*/, "The results have changed meanwhile."],
  [/ Call \w+\(.*\)\.$/, ""],
];

export const forPeople = (message) => ADVICE.reduce((text, [from, to]) => text.replace(from, to), message);
