// Chooses among the languages in which the dialogs and the assistant speak.

/** @typedef {"en" | "ar" | "zh-Hans" | "zh-Hant"} Language */

/** @type {Language[]} */
const LANGUAGES = ["en", "ar", "zh-Hans", "zh-Hant"];

/**
 * @param {string | null} [locale] A BCP 47 tag.
 * @returns {Language} English, if we do not have the locale's language.
 */
export function languageOf(locale) {
  try {
    // This adds the script that a tag implies, so "zh-TW" finds the traditional characters.
    const { language, script } = new Intl.Locale(locale ?? "en").maximize();
    return LANGUAGES.find((key) => key === language || key === `${language}-${script}`) ?? "en";
  } catch {
    return "en";
  }
}
