// The words of the dialogs and notices. The translations are model-translated, and no native speaker has checked them.

import { languageOf } from "../common/language.js";
import { safeDocument, unshadowed } from "../runtime.js";

const ENGLISH = {
  confirmHeading: "An agent asks you to confirm",
  confirm: "Confirm",
  decline: "Decline",
  yes: "Yes",
  no: "No",
  empty: "(empty)",
  showAll: "Show all {count} characters",
  showLess: "Show less",
  scroll: "There is more below. Scroll to read it.",
  openPage: "Open the page in a new tab",
  filesHeading: "An agent asks you to choose a file",
  filesNote: "The file goes to this site. The agent is not given it.",
  optional: "(optional)",
  send: "Send",
  failed: "What you confirmed did not succeed.",
  unknown: "What you confirmed may or may not have been done. Check before you try again.",
  expired: "An agent's request timed out before you answered, so nothing was done.",
  agentWasTold: "The agent was told:",
  close: "Close",
  formFailed: "That did not work. Try again in a moment.",
  formUnanswered: "The site did not answer, so it may or may not have this form. It is safe to send it again unchanged.",
};

/** @typedef {typeof ENGLISH & {language: string}} Words */

/** @type {Record<import("../common/language.js").Language, typeof ENGLISH>} */
const CATALOGUE = {
  en: ENGLISH,
  ar: {
    confirmHeading: "يطلب منك وكيل ذكي التأكيد",
    confirm: "تأكيد",
    decline: "رفض",
    yes: "نعم",
    no: "لا",
    empty: "(فارغ)",
    showAll: "عرض النص كاملًا (عدد الأحرف: {count})",
    showLess: "عرض أقل",
    scroll: "يوجد المزيد في الأسفل. مرّر لقراءته.",
    openPage: "فتح الصفحة في علامة تبويب جديدة",
    filesHeading: "يطلب منك وكيل ذكي اختيار ملف",
    filesNote: "يُرسَل الملف إلى هذا الموقع، ولا يُعطى للوكيل.",
    optional: "(اختياري)",
    send: "إرسال",
    failed: "لم ينجح الإجراء الذي أكّدته.",
    unknown: "لا يُعرف هل نُفّذ الإجراء الذي أكّدته أم لا. تحقّق قبل إعادة المحاولة.",
    expired: "وجّه إليك وكيل ذكي طلبًا، وانتهت مهلته دون رد. لم يُنفَّذ أي إجراء.",
    agentWasTold: "أُبلغ الوكيل بما يلي:",
    close: "إغلاق",
    formFailed: "لم تنجح العملية. أعد المحاولة بعد قليل.",
    formUnanswered: "لم يردّ الموقع، فلا يُعرف هل وصله هذا النموذج أم لا. يمكنك إرساله مرة أخرى بأمان دون تغييره.",
  },
  "zh-Hans": {
    confirmHeading: "智能体请求您确认",
    confirm: "确认",
    decline: "拒绝",
    yes: "是",
    no: "否",
    empty: "（空）",
    showAll: "显示全部 {count} 个字符",
    showLess: "收起",
    scroll: "下方还有内容，请滚动查看。",
    openPage: "在新标签页中打开该页面",
    filesHeading: "智能体请求您选择文件",
    filesNote: "文件将发送到本网站，不会提供给智能体。",
    optional: "（可选）",
    send: "发送",
    failed: "您确认的操作未能成功。",
    unknown: "无法确定您确认的操作是否已执行。请先核实，再重试。",
    expired: "智能体的请求因无人答复已超时关闭，未执行任何操作。",
    agentWasTold: "智能体收到的答复：",
    close: "关闭",
    formFailed: "操作未能成功，请稍后重试。",
    formUnanswered: "网站没有响应，无法确定是否已收到此表单。您可以不作修改，放心地再次提交。",
  },
  "zh-Hant": {
    confirmHeading: "AI 代理請求您確認",
    confirm: "確認",
    decline: "拒絕",
    yes: "是",
    no: "否",
    empty: "（空白）",
    showAll: "顯示全部 {count} 個字元",
    showLess: "收合",
    scroll: "下方還有內容，請捲動查看。",
    openPage: "在新分頁中開啟該頁面",
    filesHeading: "AI 代理請求您選擇檔案",
    filesNote: "檔案將傳送至本網站，不會提供給 AI 代理。",
    optional: "（選填）",
    send: "傳送",
    failed: "您確認的操作未能成功。",
    unknown: "無法確定您確認的操作是否已執行。請先查證，再重試。",
    expired: "AI 代理的請求因無人回覆已逾時關閉，未執行任何操作。",
    agentWasTold: "AI 代理收到的回覆：",
    close: "關閉",
    formFailed: "操作未能成功，請稍後再試。",
    formUnanswered: "網站沒有回應，無法確定是否已收到此表單。您可以不做修改，放心地再次送出。",
  },
};

/**
 * Return the words for a locale, or the English ones. The page's own `data-webmcp-*` attributes win.
 * @param {string | null} [locale] A BCP 47 tag.
 * @returns {Words}
 */
export function wordsFor(locale) {
  const language = languageOf(locale);
  const words = CATALOGUE[language];
  return {
    ...words,
    language,
    confirmHeading: fromPage("data-webmcp-confirm-heading") || words.confirmHeading,
    confirm: fromPage("data-webmcp-confirm-label") || words.confirm,
    decline: fromPage("data-webmcp-decline-label") || words.decline,
  };
}

/** @param {string} attribute It may be on any element. */
function fromPage(attribute) {
  const owner = safeDocument.querySelector(`[${attribute}]`);
  return owner && unshadowed(owner).getAttribute(attribute);
}
