export * from "../session/engine.ts";
export * from "../session/evidence/event-file.ts";
export * from "../session/evidence/recorder.ts";
export * from "../session/replies/journal.ts";
export * from "../session/said-to-user.ts";
export * from "../session/session.ts";
export * from "../session/turn-source.ts";
