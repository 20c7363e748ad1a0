/* The table of live assets, and their reloading. This is all that the engine's assets have to do with Graft. */
#include "assets.h"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <graft.h>
#include <map>
#include <utility>

static std::map<std::string, std::weak_ptr<Asset>> by_path;
static long saves;

static std::string path_of(const std::string &name) {
    return ENGINE_ASSETS "/" + name;
}

std::shared_ptr<Asset> Asset::find(const std::string &name) {
    return by_path[path_of(name)].lock();
}

std::shared_ptr<Asset> Asset::add(const std::string &name, std::shared_ptr<Asset> asset) {
    asset->path = path_of(name);
    by_path[asset->path] = asset;
    asset->load();
    return asset;
}

int Asset::count() {
    return int(
        std::count_if(by_path.begin(), by_path.end(), [](const auto &entry) { return !entry.second.expired(); }));
}

static std::vector<Line> read_lines(const std::string &path) {
    std::ifstream file(path);
    if (!file)
        throw AssetError(Line{}, "There is no such file.");
    std::vector<Line> lines;
    std::string text;
    for (int number = 1; std::getline(file, text); number++) {
        if (number == 1 && text.rfind("\xef\xbb\xbf", 0) == 0)
            text.erase(0, 3);
        text.erase(text.find_last_not_of(" \t\r") + 1);
        if (!text.empty() && text[0] != '#')
            lines.push_back({number, text});
    }
    return lines;
}

void Asset::load() {
    std::vector<std::shared_ptr<Asset>> used; /* keeps them alive until the new text has said which it needs */
    used.swap(uses);
    try {
        graft_asset_loaded(path.c_str()); /* its earlier errors are over, one way or the other */
        parse(read_lines(path));
        loaded_at = saves;
        has_loaded = true;
    } catch (const AssetError &error) {
        graft_asset_error(path.c_str(), error.line, error.what());
        std::fprintf(stderr, "engine: %s:%d: %s\n", path.c_str(), error.line, error.what());
        for (const auto &other : used)
            if (std::find(uses.begin(), uses.end(), other) == uses.end())
                uses.push_back(other);
    }
}

/* Loads it, once, if it or anything that it is made from was saved. Returns whether this save has changed it. */
bool Asset::refresh() {
    if (checked_at != saves) {
        checked_at = saves;
        bool is_stale = std::exchange(is_saved, false);
        for (const auto &other : uses)
            is_stale |= other->refresh();
        if (is_stale)
            load();
    }
    return loaded_at == saves;
}

void Asset::on_saved(const char *file, void *) {
    std::shared_ptr<Asset> saved = by_path[file].lock();
    if (!saved)
        return;
    saves++;
    saved->is_saved = true;
    for (const auto &entry : by_path)
        if (std::shared_ptr<Asset> asset = entry.second.lock())
            asset->refresh();
}

void Asset::watch_folder() {
    graft_watch(ENGINE_ASSETS, on_saved, nullptr);
}
