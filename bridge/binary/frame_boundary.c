#include "binary/frame_boundary.h"

#include <stddef.h>

/* This entry and all after it are last resorts: see frame_boundary_is_last_resort(). */
static const char first_last_resort[] = "glXSwapBuffers";

const char *const frame_boundary_functions[] = {
    /* SDL2 and SDL3. With SDL3's main callbacks, the game defines SDL_AppIterate. */
    "SDL_PollEvent", "SDL_PumpEvents", "SDL_WaitEvent", "SDL_WaitEventTimeout", "SDL_RenderPresent",
    "SDL_GL_SwapWindow", "SDL_UpdateWindowSurface", "SDL_AppIterate",
    /* GLFW */
    "glfwPollEvents", "glfwWaitEvents", "glfwWaitEventsTimeout", "glfwSwapBuffers",
    /* raylib */
    "WindowShouldClose", "EndDrawing",
    /* SFML's sf::Window::display(), and its C binding */
    "_ZN2sf6Window7displayEv", "sfRenderWindow_display", "sfWindow_display",
    /* sokol_gfx, Allegro and GLUT */
    "sg_commit", "al_flip_display", "glutSwapBuffers",
    /* GLX, EGL, Vulkan and SDL_GPU */
    first_last_resort, "eglSwapBuffers", "vkQueuePresentKHR", "SDL_AcquireGPUSwapchainTexture",
    "SDL_WaitAndAcquireGPUSwapchainTexture", NULL};

bool frame_boundary_is_last_resort(const char *const *function) {
    const char *const *first = frame_boundary_functions;
    while (*first != first_last_resort)
        first++;
    return function >= first;
}
