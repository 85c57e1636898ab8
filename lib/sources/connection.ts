import { readFileSync } from "node:fs";
import { whyUnreadable } from "@/lib/config/files";
import { basicAuthorization, type HttpOptions } from "@/lib/http/client";
import { InputError } from "@/lib/model/errors";

/** A REST source's login and TLS settings, as the config gives them. */
export interface Connection {
  username?: string;
  password?: string;
  token?: string;
  tokenFile?: string;
  headers?: Record<string, string>;
  tls?: {
    caFile?: string;
    certFile?: string;
    keyFile?: string;
    keyPassword?: string;
    serverName?: string;
    verify?: boolean;
  };
  maxInFlight?: number;
}

function read(setting: string, path: string | undefined): string | undefined {
  try {
    return path && readFileSync(path, "utf8");
  } catch (error) {
    throw new InputError(`Cannot read ${setting} ${path}: ${whyUnreadable(error)}.`);
  }
}

function authorizationOf({ username, password = "", token, tokenFile }: Connection): HttpOptions["authorization"] {
  if (tokenFile) return () => `Bearer ${read("tokenFile", tokenFile)?.trim()}`;
  if (token) return () => `Bearer ${token}`;
  return username ? () => basicAuthorization(username, password) : undefined;
}

/** Reads the TLS files, so it throws an `InputError` if one is missing. */
export function httpOptionsOf(url: string, connection: Connection): HttpOptions {
  const { headers, maxInFlight, tls = {} } = connection;
  return {
    url,
    headers,
    maxInFlight,
    authorization: authorizationOf(connection),
    tls: {
      ca: read("tls.caFile", tls.caFile),
      cert: read("tls.certFile", tls.certFile),
      key: read("tls.keyFile", tls.keyFile),
      passphrase: tls.keyPassword,
      servername: tls.serverName,
      rejectUnauthorized: tls.verify !== false,
    },
  };
}
