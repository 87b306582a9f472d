package io.runnel.scaler;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;

/**
 * Streams would give each store up to 48 MB of write buffers and a cache of 50 MB. Public only
 * because Streams creates it by its name.
 */
public final class StoreMemory implements RocksDBConfigSetter {
  /** For all stores, as long as the process lives. Live records are read from the heap. */
  private static final Cache BLOCKS = new LRUCache(8L << 20);

  @Override
  public void setConfig(String store, Options options, Map<String, Object> configs) {
    options.setWriteBufferSize(4L << 20);
    options.setMaxWriteBufferNumber(2);
    var tables = (BlockBasedTableConfig) options.tableFormatConfig();
    options.setTableFormatConfig(tables.setBlockCache(BLOCKS));
  }

  @Override
  public void close(String store, Options options) {}
}
