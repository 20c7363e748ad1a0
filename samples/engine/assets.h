/* Reference-counted assets that reload while the game runs.
 *
 * An asset lives for as long as something holds it, and a second request for its file gives the same object. It is
 * reloaded in place, so its holders notice nothing. An asset that is made from others holds them, and is reloaded after
 * them. After an error it keeps what it had. */
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Line {
    int number;
    std::string text;
};

struct AssetError : std::runtime_error {
    AssetError(const Line &at, const std::string &message) : std::runtime_error(message), line(at.number) {
    }

    int line;
};

class Asset {
  public:
    virtual ~Asset() = default;

    /* `name` is a file in the folder of assets. Null if that is in use as another kind. */
    template <class Kind> static std::shared_ptr<Kind> get(const std::string &name) {
        std::shared_ptr<Asset> asset = find(name);
        return std::dynamic_pointer_cast<Kind>(asset ? asset : add(name, std::make_shared<Kind>()));
    }

    /* Has Graft report the saves in the folder of assets. */
    static void watch_folder();
    /* How many are alive. */
    static int count();

  protected:
    /* Gets the lines that are neither empty nor comments. Throws an AssetError, or takes on their meaning. */
    virtual void parse(const std::vector<Line> &lines) = 0;

    /* For parse(): an asset that this one is made from. */
    template <class Kind> const Kind &use(const Line &at, const std::string &name) {
        std::shared_ptr<Kind> other = get<Kind>(name);
        if (!other)
            throw AssetError(at, name + " is the wrong kind of asset here.");
        uses.push_back(other);
        if (!other->has_loaded)
            throw AssetError(at, name + " could not be loaded.");
        return *other;
    }

  private:
    static std::shared_ptr<Asset> find(const std::string &name);
    static std::shared_ptr<Asset> add(const std::string &name, std::shared_ptr<Asset> asset);
    static void on_saved(const char *file, void *user);
    void load();
    bool refresh();

    std::string path;
    std::vector<std::shared_ptr<Asset>> uses;
    bool has_loaded = false;
    bool is_saved = false;              /* and not loaded since */
    long loaded_at = 0, checked_at = 0; /* on a clock that counts saves */
};
