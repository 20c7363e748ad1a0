/** A virtual X display for the game's window, and what is on it. */

import { execFileSync } from "node:child_process";
import { outputMatching, type Sandbox, screenshotPath } from "./sandbox";

export class Display {
    private constructor(readonly name: string) {}

    static async start(sandbox: Sandbox, width: number, height: number): Promise<Display> {
        const args = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", `${width}x${height}x24`];
        return new Display(`:${await outputMatching(sandbox.start("Xvfb", args, {}), /^(\d+)\n/m)}`);
    }

    /** Puts a game's window here. SDL's own renderer is many times quicker than OpenGL without a GPU. */
    get sdlEnvironment(): NodeJS.ProcessEnv {
        const renderer = { SDL_RENDER_DRIVER: "software", SDL_FRAMEBUFFER_ACCELERATION: "0" };
        return { DISPLAY: this.name, SDL_VIDEODRIVER: "x11", ...renderer };
    }

    screenshot(name: string): void {
        const path = screenshotPath(name);
        if (path) {
            this.run("import", "-silent", "-window", "root", path);
        }
    }

    /** The share of the pixels, from 0 to 1, whose colour passes the test. */
    share(wanted: (red: number, green: number, blue: number) => boolean): number {
        const pixels = this.run("import", ..."-silent -window root -resize 25% -depth 8 rgb:-".split(" "));
        let count = 0;
        for (let i = 0; i < pixels.length; i += 3) {
            count += Number(wanted(pixels.readUInt8(i), pixels.readUInt8(i + 1), pixels.readUInt8(i + 2)));
        }
        return (count * 3) / pixels.length;
    }

    click(x: number, y: number): void {
        this.run("xdotool", "mousemove", String(x), String(y), "click", "1");
    }

    private run(program: string, ...args: string[]): Buffer {
        return execFileSync(program, args, { env: { ...process.env, DISPLAY: this.name } });
    }
}
