/* What a debugger asks of the session. */
#include "reload/reload.h"

void session_debugger_stopped(struct session *session, bool stopped) {
    if (session->debugger_stopped == stopped)
        return;
    session->debugger_stopped = stopped;
    safe_point_follow_debugger(session);
    if (session->reload)
        delivery_debugger_changed(session->reload);
    snippets_restart_clock(session);
    assets_advance(session->assets);
}

void session_debugger_gate(struct session *session, void (*gate)(void *user, struct image *generation), void *user) {
    session->gate = gate;
    session->gate_user = user;
    if (!gate)
        session_debugger_proceed(session);
}

void session_debugger_proceed(struct session *session) {
    if (session->reload)
        delivery_pass_gate(session->reload);
}

struct program *session_program(struct session *session) {
    return session->program;
}

struct game *session_game(struct session *session) {
    return session->game;
}

bool session_owns(struct session *session, const char *file) {
    return project_owns(session->project, file) || snippets_have_file(session, file);
}

struct code_origin session_locate(struct session *session, uint64_t address) {
    const struct image *image = program_image_at(session->program, address);
    const struct version *version = program_version_at(session->program, address);
    const struct definition *function = program_function_at(session->program, address);
    return (struct code_origin){.known = version != NULL,
                                .old = version && version != program_version(session->program, version->unit),
                                .is_runtime = image && image->is_runtime,
                                .generation = image ? image->generation : 0,
                                .newest = function ? function->identity->current->address : 0};
}

const char *session_text(struct session *session, const char *file, unsigned generation) {
    return project_text(session->project, file, generation);
}

char *session_predict_recovery(struct session *session, const struct wire_thread *thread, int signal) {
    return recovery_predict(session->recovery, thread, signal);
}

bool session_abandon(struct session *session, const struct wire_thread *thread, char **message) {
    return recovery_abandon(session->recovery, thread, message);
}
