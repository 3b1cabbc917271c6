// Numbers, sizes and times as people read them.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const compact = (value) => value.toLocaleString("en", { notation: "compact" }).toLowerCase();
export const importers = (count) => counted(count, "importing file");
export const moduleSize = ({ lines, files }) =>
  files ? `${counted(lines, "line")} in ${counted(files, "file")}` : "one file";
export const megabytes = (bytes) => `${number(Math.round(bytes / 2 ** 20))} MB`;
export const clock = (epochSeconds) => new Date(epochSeconds * 1000).toLocaleTimeString("en-GB");
export const moment = (epochSeconds) =>
  new Date(epochSeconds * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const timeLeft = (seconds) => (seconds ? `, about ${duration(seconds)} left` : "");

function duration(seconds) {
  if (seconds < 120) return `${Math.ceil(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

export function latency(milliseconds) {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}
