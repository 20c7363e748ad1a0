#include "program/frame_boundary.h"

#include <stddef.h>

const char *const frame_boundary_functions[] = {"SDL_PollEvent",
                                                "SDL_PumpEvents",
                                                "SDL_WaitEvent",
                                                "SDL_WaitEventTimeout",
                                                "SDL_RenderPresent",
                                                "SDL_GL_SwapWindow",
                                                "SDL_UpdateWindowSurface",
                                                "glfwPollEvents",
                                                "glfwWaitEvents",
                                                "glfwWaitEventsTimeout",
                                                "glfwSwapBuffers",
                                                "WindowShouldClose",
                                                "EndDrawing",
                                                NULL};
