/** Whether the machine is running on its battery. False where that cannot be told. */
import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

export function isOnBattery(): Promise<boolean> {
  return askSystem().catch(() => false);
}

async function askSystem(): Promise<boolean> {
  const run = async (program: string, ...args: string[]): Promise<string> =>
    (await promisify(execFile)(program, args, { timeout: 10_000, windowsHide: true })).stdout;
  if (process.platform === 'darwin') return (await run('/usr/bin/pmset', '-g', 'batt')).includes("'Battery Power'");
  if (process.platform !== 'win32') return hasDischargingBattery('/sys/class/power_supply');
  // By its full path, because Windows looks for a bare name in the current folder first.
  const powershell = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32/WindowsPowerShell/v1.0/powershell.exe');
  return /^1\s*$/m.test(
    await run(powershell, '-NoProfile', '-Command', '(Get-CimInstance Win32_Battery).BatteryStatus'),
  );
}

/** Reads Linux's list of power supplies. A mouse's battery has the scope "Device". */
export async function hasDischargingBattery(folder: string): Promise<boolean> {
  const supplies = await Promise.all(
    (await readdir(folder)).map((name) => readFile(join(folder, name, 'uevent'), 'utf8')),
  );
  return supplies.some((supply) => supply.includes('_STATUS=Discharging') && !supply.includes('_SCOPE=Device'));
}
