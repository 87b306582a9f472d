// The admin API. Paths are relative, so the page also works under a proxy's prefix.

const PATIENCE_MILLIS = 20_000;
const TOKEN = "runnel-token";

export class ApiError extends Error {
  /** The status is 0 if there was no answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  get needsToken() {
    return this.status === 401 || this.status === 403;
  }

  /** Whether Runnel has no token that it could accept. */
  get hasNoToken() {
    return this.message.includes("Set admin.token");
  }
}

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (value) => sessionStorage.setItem(TOKEN, value),
  clear: () => sessionStorage.removeItem(TOKEN),
};

export async function get(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const answer = await fetch(`api/v1/${path.map(encodeURIComponent).join("/")}?${query}`, {
    headers: token.get() ? { Authorization: `Bearer ${token.get()}` } : {},
    signal: AbortSignal.timeout(PATIENCE_MILLIS),
  }).catch(() => {
    throw new ApiError(0, "Runnel does not answer. Check that it is running, and that you can reach its admin port.");
  });
  const body = await answer.json().catch(() => null);
  if (!answer.ok || !body) {
    throw new ApiError(answer.status, body?.error ?? `The answer, with status ${answer.status}, is not Runnel's.`);
  }
  return body;
}
