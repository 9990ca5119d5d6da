// How soon the page showed its largest part, and how much it has shifted.
interface Entry extends PerformanceEntry { hadRecentInput?: boolean; value?: number }

export const vitals: { lcp_ms: number | null; cls: number } = { lcp_ms: null, cls: 0 };

export function installVitals(): void {
  for (const [type, note] of Object.entries({
    'largest-contentful-paint': (entry: Entry) => { vitals.lcp_ms = Math.round(entry.startTime); },
    'layout-shift': (entry: Entry) => { if (!entry.hadRecentInput) vitals.cls += entry.value ?? 0; },
  })) new PerformanceObserver(list => list.getEntries().forEach(note)).observe({ type, buffered: true });
}
