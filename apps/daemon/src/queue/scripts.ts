/**
 * The Lua that changes a session. The client sends a command again when its answer was lost, so each script
 * gives the same result when run twice.
 */
const PRELUDE = `
local run, sessions, events, journal, pending, spend = unpack(KEYS)
local id, attempt = ARGV[1], tonumber(ARGV[2])
if redis.call("EXISTS", run) == 0 then return 0 end
local session = cjson.decode(redis.call("HGET", sessions, id) or '{"attempt":0,"losses":0}')
local function save() redis.call("HSET", sessions, id, cjson.encode(session)) return 1 end
local holds = session.held and session.attempt == attempt
local function push(position, line)
  local length = redis.call("LLEN", events)
  if length < position then error("an earlier event was not stored") end
  if length == position then redis.call("RPUSH", events, line) end
end
local function mayRunAgain(verdict) return verdict == "cancelled" or verdict == "errored" end
local function finish(verdict)
  session.verdict, session.held, session.waiting = verdict, nil, nil
  session.next = redis.call("LPOP", pending) or nil
  if not mayRunAgain(verdict) then redis.call("DEL", journal) end
  return save()
end
`;

/** Each takes the session's id and an attempt's number, and returns 0 when it refuses. */
const BODIES = {
  /** worker */
  claim: `
if holds and session.worker == ARGV[3] then return 1 end
if session.verdict or session.attempt ~= attempt - 1 then return 0 end
if session.held then session.losses = session.losses + 1 end
session.attempt, session.worker, session.held, session.waiting = attempt, ARGV[3], true, nil
redis.call("DEL", events)
return save()`,

  confirm: "return holds and 1 or 0",

  /** position, line */
  event: `
if not holds then return 0 end
push(tonumber(ARGV[3]), ARGV[4])
return 1`,

  /** field, line */
  journal: `
if not holds then return 0 end
redis.call("HSET", journal, ARGV[3], ARGV[4])
if session.losses == 0 then return 1 end
session.losses = 0
return save()`,

  /** serial, tokens, dollars. Not fenced: money that a stale worker spent is spent. */
  charge: `
local last = id .. ":" .. attempt
if tonumber(redis.call("HGET", spend, last) or 0) >= tonumber(ARGV[3]) then return 1 end
redis.call("HSET", spend, last, ARGV[3])
for _, scope in ipairs({ "run", id }) do
  redis.call("HINCRBYFLOAT", spend, scope .. ":tokens", ARGV[4])
  redis.call("HINCRBYFLOAT", spend, scope .. ":cost", ARGV[5])
end
return 1`,

  /** position, line, verdict */
  finish: `
if session.verdict and session.attempt == attempt then return 1 end
if not holds then return 0 end
push(tonumber(ARGV[3]), ARGV[4])
return finish(ARGV[5])`,

  /** losses to add */
  release: `
if not holds then return 0 end
session.held, session.losses = nil, session.losses + tonumber(ARGV[3])
return save()`,

  /** line, verdict, "force" to take it from its worker */
  close: `
if session.verdict or (session.held and ARGV[5] ~= "force") then return 0 end
redis.call("RPUSH", events, ARGV[3])
session.attempt = session.attempt + (session.held and 1 or 0)
return finish(ARGV[4])`,

  /** reason */
  wait: `
if session.verdict or session.waiting == ARGV[3] then return 0 end
session.waiting = ARGV[3]
return save()`,

  reopen: `
if not mayRunAgain(session.verdict) then return 0 end
session.verdict, session.next, session.losses = nil, nil, 0
redis.call("DEL", events)
return save()`,
};

export type ScriptName = keyof typeof BODIES;

export const scriptOf = (name: ScriptName): string => PRELUDE + BODIES[name];
