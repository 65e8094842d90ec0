// RUN: run %s plugin.ll
// NEEDS: clang
// EXPECT: exit 0
// STDOUT: 15 1 1 1
// STDOUT: ./libplugin.so: undefined symbol: main
// STDOUT: triple ./libplugin.so
// WHY: An input stands for the shared object of its name, whose handle finds only what it exports and the C library.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
    void *plugin = dlopen("./libplugin.so", RTLD_NOW);
    int (*triple)(int) = (int (*)(int))dlsym(plugin, "triple"), *level = dlsym(plugin, "level");
    int has_puts = dlsym(plugin, "puts") == (void *)puts, lacks_secret = !dlsym(plugin, "secret");
    printf("%d %d %d %d\n", triple(*level), has_puts, lacks_secret, !dlsym(plugin, "main"));
    puts(dlerror());
    Dl_info info;
    dladdr((void *)triple, &info);
    printf("%s %s\n", info.dli_sname, info.dli_fname);
    return dlclose(plugin);
}
