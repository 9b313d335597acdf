package runner

import (
	"os"
	"path/filepath"

	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain"
)

// largestCachedProduct keeps huge remark files out of memory and of the cache.
const largestCachedProduct = 64 << 20

func productPaths(products *toolchain.CompileOutputs) []*string {
	return []*string{&products.Object, &products.Remarks, &products.Counters}
}

// storeProducts caches a compilation's files, then their names.
func storeProducts(results *cache.Cache, key string, products toolchain.CompileOutputs) {
	for _, path := range productPaths(&products) {
		if *path == "" {
			continue
		}
		if info, err := os.Stat(*path); err != nil || info.Size() > largestCachedProduct {
			return
		}
		data, err := os.ReadFile(*path)
		if err != nil {
			return
		}
		*path = filepath.Base(*path)
		results.Put(cache.Key(key, *path), data)
	}
	cache.Store(results, key, products)
}

// restoreProducts writes a cached compilation's files into dir.
func restoreProducts(results *cache.Cache, key, dir string) (toolchain.CompileOutputs, bool) {
	products, found := cache.Load[toolchain.CompileOutputs](results, key)
	for _, path := range productPaths(&products) {
		if found && *path != "" {
			data, kept := results.Get(cache.Key(key, *path))
			*path = filepath.Join(dir, filepath.Base(*path))
			found = kept && os.WriteFile(*path, data, 0o600) == nil
		}
	}
	return products, found
}
