// Light, dark, or as the system has it.

const STORED = "code-context.theme";
const THEMES = ["system", "light", "dark"];

export function applyTheme(theme = localStorage.getItem(STORED) ?? THEMES[0]) {
  document.documentElement.dataset.theme = theme;
  document.querySelector("#theme").textContent = `Theme: ${theme}`;
}

export function nextTheme() {
  const theme = THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length];
  localStorage.setItem(STORED, theme);
  applyTheme(theme);
}
