const ON_WINDOWS = navigator.platform.startsWith("Win");

/**
 * Whether, on Windows, double quotes would leave some of this text to be run or expanded.
 * @param {string} text
 */
export const needsPowerShell = (text) => ON_WINDOWS && /[$`"\u201c-\u201e]|%.*%/.test(text);

/**
 * One word of a command. Double quotes come first, since sh, cmd.exe and PowerShell all take them.
 * @param {string} text
 */
export function shellWord(text) {
  if (/^[\w./:-]+$/.test(text)) return text;
  if (needsPowerShell(text)) return `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
  if (ON_WINDOWS) return `"${text.replace(/\\+$/, "$&$&")}"`;
  return /[$`"\\!]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}
