/* The frame boundaries of the real window libraries. Each game opens a window on an X server of its own, and is built
 * with `graft build`. It has no word of Graft in it. */
#include "support/rig.h"

#include <stdlib.h>

struct library {
    const char *file; /* "window.c" if null */
    const char *declarations;
    const char *open;    /* statements that run once; `must()` checks a result */
    const char *present; /* statements that end each frame */
    const char *loop;    /* calls pass() for ever; null for a plain loop */
    const char *libs;
};

/* The server listens only on an abstract socket, so it leaves no file when the rig ends it. */
static void start_display(struct rig *rig) {
    const char *display = rig_shell(rig, 0,
                                    "mkfifo display\n"
                                    "Xvfb -displayfd 3 -nolisten unix -noreset -screen 0 320x240x24 \\\n"
                                    "    3>display >Xvfb.log 2>&1 &\n"
                                    "read number <display || { cat Xvfb.log; exit 1; }; printf :$number");
    setenv("DISPLAY", display, true);
    unsetenv("WAYLAND_DISPLAY");
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", true);
}

static void write_game(struct rig *rig, const struct library *library, const char *window) {
    rig_write(rig, "main.c",
              "#include \"frames.h\"\n#include <stdlib.h>\nvoid run(void), frame(void);\n"
              "void update(void) {\n"
              "    enum frame_request request = frame_request();\n"
              "    if (request == FRAME_QUIT) _Exit(0);\n"
              "    if (request == FRAME_RUN) frame();\n"
              "}\n"
              "int main(void) { run(); }\n");
    rig_write(rig, "game.c",
              "#include <stdio.h>\nextern int version;\nstatic struct { int count; } state;\n"
              "void frame(void) { printf(\"old %d %d\", ++state.count, version); }\n");
    rig_write(rig, window,
              rig_format(rig,
                         "#include <assert.h>\n#define must assert\n%s\n"
                         "#ifdef __cplusplus\nextern \"C\" void update(), run();\n#else\nvoid update(void);\n#endif\n"
                         "int version;\n"
                         "static void pass(void) {\n    version = 1;\n    update();\n    %s;\n}\n"
                         "void run(void) {\n    %s;\n    %s;\n}\n",
                         library->declarations, library->present, library->open,
                         library->loop ? library->loop : "for (;;) pass()"));
    rig_write(rig, "build.sh",
              rig_format(rig, "mkdir -p build\n\"$GRAFT\" build -- sh -c '$CC -c *.c && %s *.o %s -o build/game'\n",
                         library->file ? "$CXX *.cpp" : "$CC", library->libs));
    rig->database = NULL;
}

/* Only at a safe point does a layout change go in. The second one finds the boundary called from reloaded code. */
static void play(struct rig *rig, struct library library) {
    const char *window = library.file ? library.file : "window.c";
    start_display(rig);
    write_game(rig, &library, window);
    rig_start(rig);
    expect_frame(rig, "old 1 1");
    rig_edit(rig, "game.c", "int count;", "double extra; int count;");
    expect_applied(rig, "game.c", "old", "new", "new 2 1");
    expect_edit(rig, window, "version = 1", "version = 2", "reloaded");
    expect_applied(rig, "game.c", "double extra;", "double extra, more;", "new 3 2");
    rig_quit(rig);
}

GAME_TEST(static_sdl2, GCC | RUN | DAP) {
    play(rig, (struct library){
                  .declarations = "#include <SDL2/SDL.h>\nstatic SDL_Renderer *renderer;",
                  .open = "SDL_Window *window; must(!SDL_CreateWindowAndRenderer(64, 64, 0, &window, &renderer))",
                  .present = "for (SDL_Event event; SDL_PollEvent(&event);) {}\n"
                             "SDL_RenderClear(renderer); SDL_RenderPresent(renderer)",
                  .libs = "$(pkg-config --static --libs sdl2 | sed s/-lSDL2/-l:libSDL2.a/)",
              });
}

GAME_TEST(glfw, CLANG) {
    play(rig, (struct library){
                  .declarations = "#include <GLFW/glfw3.h>\nstatic GLFWwindow *window;",
                  .open = "must(glfwInit()); must(window = glfwCreateWindow(64, 64, \"game\", 0, 0));\n"
                          "glfwMakeContextCurrent(window)",
                  .present = "glClear(GL_COLOR_BUFFER_BIT); glfwSwapBuffers(window); glfwPollEvents()",
                  .libs = "-lglfw -lGL",
              });
}

static void play_glut(struct rig *rig, const char *libs) {
    play(rig, (struct library){
                  .declarations = "#include <GL/glut.h>",
                  .open = "glutInit(&(int){1}, (char *[]){\"game\", 0}); glutInitDisplayMode(GLUT_DOUBLE);\n"
                          "glutCreateWindow(\"game\")",
                  .present = "glClear(GL_COLOR_BUFFER_BIT); glutSwapBuffers()",
                  .loop = "glutDisplayFunc(pass); glutIdleFunc(glutPostRedisplay); glutMainLoop()",
                  .libs = libs,
              });
}

GAME_TEST(shared_glut, GCC) {
    play_glut(rig, "-lglut -lGL");
}

GAME_TEST(static_glut, CLANG) {
    play_glut(rig, "-l:libglut.a -lGL -lX11 -lXi -lXrandr -lXxf86vm -lm");
}

GAME_TEST(sfml, GCC) {
    play(rig, (struct library){
                  .file = "window.cpp",
                  .declarations = "#include <SFML/Graphics/RenderWindow.hpp>\n#include <SFML/Window/Event.hpp>\n"
                                  "static sf::RenderWindow window;",
                  .open = "window.create(sf::VideoMode(64, 64), \"game\")",
                  .present = "for (sf::Event event; window.pollEvent(event);) {}\nwindow.clear(); window.display()",
                  .libs = "-lsfml-graphics -lsfml-window -lsfml-system",
              });
}

GAME_TEST(csfml, GCC) {
    play(rig, (struct library){
                  .declarations = "#include <SFML/Graphics.h>\nstatic sfRenderWindow *window;",
                  .open = "must(window = sfRenderWindow_create((sfVideoMode){64, 64, 32}, \"game\", sfClose, 0))",
                  .present = "sfRenderWindow_clear(window, sfBlack); sfRenderWindow_display(window)",
                  .libs = "-lcsfml-graphics",
              });
}

GAME_TEST(allegro, GCC) {
    play(rig, (struct library){
                  .declarations = "#include <allegro5/allegro.h>",
                  .open = "must(al_init()); must(al_create_display(64, 64))",
                  .present = "al_clear_to_color(al_map_rgb(0, 0, 0)); al_flip_display()",
                  .libs = "-lallegro",
              });
}

#define X_WINDOW "#include <X11/Xlib.h>\nstatic Display *display;\nstatic Window window;\n"
#define OPEN_X_WINDOW                                                                                                  \
    "must(display = XOpenDisplay(0));\n"                                                                               \
    "window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 64, 64, 0, 0, 0);\n"                      \
    "XMapWindow(display, window);\n"

GAME_TEST(plain_glx, GCC) {
    play(rig, (struct library){
                  .declarations = X_WINDOW "#include <GL/glx.h>",
                  .open = OPEN_X_WINDOW
                  "XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});\n"
                  "must(glXMakeCurrent(display, window, glXCreateContext(display, visual, 0, True)))",
                  .present = "glClear(GL_COLOR_BUFFER_BIT); glXSwapBuffers(display, window)",
                  .libs = "-lGL -lX11",
              });
}

GAME_TEST(plain_egl, GCC) {
    play(rig,
         (struct library){
             .declarations = X_WINDOW "#include <EGL/egl.h>\nstatic EGLDisplay egl;\nstatic EGLSurface surface;",
             .open = OPEN_X_WINDOW "must(eglInitialize(egl = eglGetDisplay(display), 0, 0));\n"
                                   "EGLConfig config; must(eglChooseConfig(egl, 0, &config, 1, &(EGLint){0}));\n"
                                   "must(surface = eglCreateWindowSurface(egl, config, window, 0));\n"
                                   "must(eglMakeCurrent(egl, surface, surface, eglCreateContext(egl, config, 0, 0)))",
             .present = "must(eglSwapBuffers(egl, surface))",
             .libs = "-lEGL -lX11",
         });
}

static const char open_vulkan[] = OPEN_X_WINDOW
    "VkInstance instance; VkPhysicalDevice gpu; VkSurfaceKHR surface;\n"
    "must(!vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,\n"
    "    .enabledExtensionCount = 2,\n"
    "    .ppEnabledExtensionNames = (const char *[]){\"VK_KHR_surface\", \"VK_KHR_xlib_surface\"}}, 0, &instance));\n"
    "must(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu) >= 0);\n"
    "must(!vkCreateXlibSurfaceKHR(instance, &(VkXlibSurfaceCreateInfoKHR){\n"
    "    VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, .dpy = display, .window = window}, 0, &surface));\n"
    "must(!vkCreateDevice(gpu, &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,\n"
    "    .queueCreateInfoCount = 1, .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){\n"
    "        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}},\n"
    "    .enabledExtensionCount = 1, .ppEnabledExtensionNames = (const char *[]){\"VK_KHR_swapchain\"}}, 0, "
    "&device));\n"
    "vkGetDeviceQueue(device, 0, 0, &queue);\n"
    "must(!vkCreateFence(device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, 0, &fence));\n"
    "must(!vkCreateSwapchainKHR(device, &(VkSwapchainCreateInfoKHR){VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,\n"
    "    .surface = surface, .minImageCount = 3, .imageFormat = VK_FORMAT_B8G8R8A8_UNORM, .imageExtent = {64, 64},\n"
    "    .imageArrayLayers = 1, .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,\n"
    "    .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR, .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,\n"
    "    .presentMode = VK_PRESENT_MODE_FIFO_KHR}, 0, &swapchain))";

GAME_TEST(plain_vulkan, GCC) {
    setenv("VK_ICD_FILENAMES", rig_shell(rig, 0, "printf %%s /usr/share/vulkan/icd.d/lvp_icd*.json"), true);
    play(rig,
         (struct library){
             .declarations = X_WINDOW "#define VK_USE_PLATFORM_XLIB_KHR\n#include <vulkan/vulkan.h>\n"
                                      "static VkDevice device; static VkQueue queue; static VkFence fence;\n"
                                      "static VkSwapchainKHR swapchain;",
             .open = open_vulkan,
             .present = "uint32_t image; must(vkAcquireNextImageKHR(device, swapchain, -1, 0, fence, &image) >= 0);\n"
                        "vkWaitForFences(device, 1, &fence, 1, -1); vkResetFences(device, 1, &fence);\n"
                        "must(vkQueuePresentKHR(queue, &(VkPresentInfoKHR){VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,\n"
                        "    .swapchainCount = 1, .pSwapchains = &swapchain, .pImageIndices = &image}) >= 0)",
             .libs = "-lvulkan -lX11",
         });
}
