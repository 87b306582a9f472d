package io.runnel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import tools.jackson.databind.JsonNode;

/**
 * A real broker that denies whatever no ACL allows, with one port for TLS and SCRAM and one for
 * mutual TLS.
 */
public final class SecuredBroker implements AutoCloseable {
  // By each broker's data folder, since Kafka makes the authorizers itself.
  private static final Map<String, Set<String>> DENIED = new ConcurrentHashMap<>();

  final String scramAddress = RunnelProcess.freeAddress();
  final String mutualTlsAddress = RunnelProcess.freeAddress();
  final Certificate certificate;
  final Certificate client;

  private final Set<String> denied = ConcurrentHashMap.newKeySet();
  private final KafkaRaftServer server;
  private final Admin admin;

  /** Kafka's own, noting each refusal: a client may swallow one and limp on. */
  public static final class Authorizer extends StandardAuthorizer {
    private Set<String> denied;

    @Override
    public void configure(Map<String, ?> config) {
      super.configure(config);
      denied = DENIED.get((String) config.get("log.dirs"));
    }

    @Override
    public List<AuthorizationResult> authorize(
        AuthorizableRequestContext request, List<Action> actions) {
      List<AuthorizationResult> results = super.authorize(request, actions);
      for (int i = 0; i < actions.size(); i++) {
        Action action = actions.get(i);
        if (results.get(i) == AuthorizationResult.DENIED && action.logIfDenied()) {
          denied.add(
              request.principal()
                  + " "
                  + action.operation()
                  + " "
                  + action.resourcePattern().name());
        }
      }
      return results;
    }
  }

  SecuredBroker(Path dir) throws Exception {
    certificate = Certificate.of("broker", dir);
    client = Certificate.of("client", dir);
    String data = dir.resolve("broker").toString();
    DENIED.put(data, denied);
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(1)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName("CONTROLLER")
        .setMetadataLogDirectory(data)
        .addDirectory(data)
        .run();
    String internal = RunnelProcess.freeAddress();
    server = new KafkaRaftServer(new KafkaConfig(config(data, internal), false), Time.SYSTEM);
    server.startup();
    admin = Admin.create(Map.<String, Object>of("bootstrap.servers", internal));
  }

  private Properties config(String data, String internal) throws IOException {
    Properties config = new Properties();
    config.load(
        new StringReader(
            """
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@%1$s
            controller.listener.names=CONTROLLER
            inter.broker.listener.name=INTERNAL
            listeners=CONTROLLER://%1$s,INTERNAL://%2$s,SCRAM://%3$s,MUTUAL://%4$s
            listener.security.protocol.map=CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,SCRAM:SASL_SSL,MUTUAL:SSL
            listener.name.scram.sasl.enabled.mechanisms=SCRAM-SHA-512
            listener.name.scram.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
            listener.name.mutual.ssl.client.auth=required
            ssl.keystore.type=PEM
            ssl.truststore.type=PEM
            super.users=User:ANONYMOUS
            auto.create.topics.enable=false
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            group.initial.rebalance.delay.ms=0
            log.cleaner.dedupe.buffer.size=8388608
            """
                .formatted(RunnelProcess.freeAddress(), internal, scramAddress, mutualTlsAddress)));
    config.setProperty("log.dirs", data);
    config.setProperty("authorizer.class.name", Authorizer.class.getName());
    config.setProperty("ssl.keystore.key", certificate.keyPem());
    config.setProperty("ssl.keystore.certificate.chain", certificate.pem());
    config.setProperty("ssl.truststore.certificates", client.pem());
    return config;
  }

  /**
   * Does what Strimzi's operators would with these resources. Returns each user's sasl.jaas.config.
   */
  Map<String, String> provision(JsonNode resources) throws Exception {
    Map<String, String> logins = new TreeMap<>();
    for (JsonNode resource : resources.path("items")) {
      JsonNode spec = resource.path("spec");
      if (resource.path("kind").asString().equals("KafkaTopic")) {
        createTopic(
            spec.path("topicName").asString(),
            spec.path("partitions").asInt(),
            spec.path("replicas").asInt(),
            spec.path("config"));
        continue;
      }
      String user = resource.at("/metadata/name").asString();
      logins.put(user, addUser(user));
      for (JsonNode acl : spec.at("/authorization/acls")) {
        JsonNode on = acl.path("resource");
        allow(
            user,
            on.path("type").asString(),
            on.path("name").asString(),
            on.path("patternType").asString().equals("prefix"),
            acl.path("operations"));
      }
    }
    return logins;
  }

  void createTopic(String name, int partitions, int replicas, JsonNode settings) throws Exception {
    Map<String, String> config =
        settings
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().asString()));
    admin
        .createTopics(List.of(new NewTopic(name, partitions, (short) replicas).configs(config)))
        .all()
        .get();
  }

  /** Returns its sasl.jaas.config. */
  String addUser(String user) throws Exception {
    String password = UUID.randomUUID().toString();
    var credential = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
    admin
        .alterUserScramCredentials(
            List.of(new UserScramCredentialUpsertion(user, credential, password)))
        .all()
        .get();
    return "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
        .formatted(user, password);
  }

  void allow(String user, String type, String name, boolean prefix, JsonNode operations)
      throws Exception {
    var resource =
        new ResourcePattern(
            ResourceType.fromString(constant(type)),
            name,
            prefix ? PatternType.PREFIXED : PatternType.LITERAL);
    List<AclBinding> bindings =
        operations
            .valueStream()
            .map(operation -> AclOperation.fromString(constant(operation.asString())))
            .map(
                operation ->
                    new AclBinding(
                        resource,
                        new AccessControlEntry(
                            "User:" + user, "*", operation, AclPermissionType.ALLOW)))
            .toList();
    admin.createAcls(bindings).all().get();
  }

  Set<String> topics() throws Exception {
    return admin.listTopics().names().get();
  }

  Set<String> denied() {
    return Set.copyOf(denied);
  }

  private static String constant(String camelCase) {
    return camelCase.replaceAll("(?<=[a-z])(?=[A-Z])", "_");
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    server.shutdown();
    server.awaitShutdown();
  }
}
