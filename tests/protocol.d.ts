// Written from flask_webmcp/_protocol.py by `python -m tests.test_protocol`.

type Effect = "read_only" | "write" | "consequential";
type Problem = "busy" | "confused" | "expired" | "failed" | "notOffered" | "otherUser" | "outdated" | "personSpent" | "siteSpent" | "tooLong" | "tooManySteps" | "unreadable" | "withheld";

interface ToolEntry {
  name: string;
  title: string;
  description: string;
  inputSchema: Record<string, any>;
  effect: "read_only" | "write" | "consequential";
  annotations: Record<string, boolean>;
  outputSchema?: Record<string, any>;
  idempotent?: boolean;
  url?: string;
  view?: boolean;
  form?: FormEntry;
}

interface FormEntry {
  autosubmit: boolean;
}

interface CsrfSettings {
  url: string;
  header: string;
}

interface Limit {
  unit: "tools" | "bytes";
  warned_above: number;
  consequence: string;
}

interface InspectorReport {
  absent: Record<string, string>;
  limits: Limit[];
}

interface AssistantSettings {
  url: string;
  has_button: boolean;
  examples: string[];
  locale: string | null;
}

interface Manifest {
  tools: ToolEntry[];
  page?: string;
  include?: string;
  dynamic?: boolean;
  user?: string;
  csrf?: CsrfSettings;
  forms?: boolean;
  inspector?: InspectorReport;
  assistant?: AssistantSettings;
  seal?: string;
  owner?: string;
}

interface NextRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  is_real: boolean;
  body?: string;
  fields?: [string, string | null][];
  multipart?: boolean;
}

interface FileField {
  name: string;
  label: string;
  accept: string;
  multiple: boolean;
  required: boolean;
}

interface FileQuestion {
  files: FileField[];
  title: string;
  locale: string | null;
}

interface Row {
  label: string;
  value: any;
}

interface Question {
  text: string;
  title?: string;
  description?: string;
  rows?: Row[];
  link?: string;
  approval?: string;
  locale?: string | null;
}

interface Move {
  show?: [string, string][];
  url?: string;
  cookie?: string;
  reload?: boolean;
}

interface Instructions {
  request?: NextRequest;
  files?: FileQuestion;
  confirm?: Question;
  effect?: "read_only" | "write" | "consequential";
  csrf?: string;
  reload?: boolean;
  user?: string;
  show?: [string, string][];
  url?: string;
  navigate?: string;
  land?: Move;
  follow?: Move;
}

interface Envelope {
  status: string;
  input?: Record<string, any>;
  data?: any;
  message?: string;
  messages?: string[];
  location?: string;
  error?: string;
  retryable?: boolean;
  fields?: Record<string, string>;
  login_url?: string;
  retry_after?: number;
  next?: Record<string, any>;
  repeated?: boolean;
  first_answered?: string;
  navigating?: string;
  _page?: Instructions;
}

interface ReplyElement {
  tag: string;
  children: (string | ReplyElement)[];
  href?: string;
  start?: number;
  direction?: string;
}

interface Rendered {
  content: (string | ReplyElement)[];
  direction: string;
}

interface PlannedCall {
  name: string;
  arguments: string;
  is_offered: boolean;
  writes: boolean;
  asks: boolean;
}

interface Draft {
  text: Rendered | null;
  is_thinking: boolean;
}

interface ModelReply {
  text: Rendered | null;
  calls: PlannedCall[];
  is_cut_off: boolean;
  has_forgotten: boolean;
  ticket: string;
}

interface AskEvent {
  draft?: Draft;
  reply?: ModelReply;
  problem?: Problem;
  cause?: string;
}
