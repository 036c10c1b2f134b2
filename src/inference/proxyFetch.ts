/** A `fetch` that honours the editor's proxy settings, the environment's, and the system's certificates. */
import { getCACertificates } from 'node:tls';
import { EnvHttpProxyAgent, fetch, type RequestInit, type Response } from 'undici';
import type { Settings } from '../protocol/settings.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** Where a setting is absent, `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` apply. */
export function createProxyFetch({ proxy, noProxy }: Pick<Settings, 'proxy' | 'noProxy'>): Fetch {
  const tls = { ca: [...getCACertificates('default'), ...getCACertificates('system')] };
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxy || undefined,
    httpsProxy: proxy || undefined,
    noProxy: noProxy?.length ? noProxy.join(',') : undefined,
    connect: tls,
    requestTls: tls,
    proxyTls: tls,
  });
  return (url, init) => fetch(url, { ...init, dispatcher });
}
