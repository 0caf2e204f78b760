// A test double: the least of an HLA 1516-2010 RTI that the tests need behind the bridge. It is no real RTI.
// It checks names against the FOM, and calls against what was published. It has no time, regions or ownership.
package hla.rti1516e;

import java.net.URL;
import java.util.*;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Node;

public final class RtiFactoryFactory {
    private RtiFactoryFactory() {}

    public static Object getRtiFactory() {
        return new RtiFactoryFactory();
    }

    public Object getRtiAmbassador() {
        return new Federate();
    }
}

enum CallbackModel { HLA_IMMEDIATE }
enum ResignAction { DIVEST, DELETE, CANCEL, DELETE_THEN_DIVEST, CANCEL_THEN_DELETE_THEN_DIVEST }
record ObjectClassHandle(String name) {}
record InteractionClassHandle(String name) {}
record ObjectInstanceHandle(int number) {}

@SuppressWarnings("serial") final class AttributeHandleSet extends HashSet<String> {}
@SuppressWarnings("serial") final class AttributeHandleValueMap extends HashMap<String, byte[]> {}
@SuppressWarnings("serial") final class ParameterHandleValueMap extends HashMap<String, byte[]> {}

@SuppressWarnings("serial") final class ErrorReadingFDD extends Exception {}
@SuppressWarnings("serial") final class FederateNameAlreadyInUse extends Exception {}
@SuppressWarnings("serial") final class FederateNotExecutionMember extends Exception {}
@SuppressWarnings("serial") final class FederatesCurrentlyJoined extends Exception {}
@SuppressWarnings("serial") final class FederationExecutionAlreadyExists extends Exception {}
@SuppressWarnings("serial") final class FederationExecutionDoesNotExist extends Exception {}
@SuppressWarnings("serial") final class NameNotFound extends Exception {}
@SuppressWarnings("serial") final class NotPublished extends Exception {}
@SuppressWarnings("serial") final class ObjectInstanceNotKnown extends Exception {}

interface FederateAmbassador {
    void connectionLost(String why);
    void announceSynchronizationPoint(String label, byte[] tag);
    void federationSynchronized(String label);
    void discoverObjectInstance(ObjectInstanceHandle object, ObjectClassHandle type, String name);
    void reflectAttributeValues(ObjectInstanceHandle object, Map<String, byte[]> values, byte[] tag);
    void receiveInteraction(InteractionClassHandle type, Map<String, byte[]> values, byte[] tag);
    void removeObjectInstance(ObjectInstanceHandle object, byte[] tag);
    void provideAttributeValueUpdate(ObjectInstanceHandle object, Set<String> wanted, byte[] tag);
}

record Maker(java.util.function.Supplier<Object> empty) {
    public Object create() {
        return empty.get();
    }

    public Object create(int capacity) {
        return empty.get();
    }
}

/** Its lock guards it and its federates. Callbacks are made at once, on the caller's thread. */
final class Federation {
    static final Map<String, Federation> ALL = new java.util.concurrent.ConcurrentHashMap<>();

    record Instance(ObjectClassHandle type, Federate owner) {}

    /** Each class by its full name, and each attribute and parameter as CLASS#NAME. */
    final Set<String> fom = new HashSet<>();
    final Map<String, Federate> federates = new HashMap<>();
    final Map<ObjectInstanceHandle, Instance> objects = new HashMap<>();
    /** Those that have yet to achieve each synchronisation point. */
    final Map<String, Set<Federate>> points = new HashMap<>();
    int registered;

    synchronized Federation load(URL[] modules) throws ErrorReadingFDD {
        try {
            for (URL module : modules) {
                read(DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(module.toString()), "");
            }
        } catch (Exception unreadable) {
            throw new ErrorReadingFDD();
        }
        return this;
    }

    private void read(Node parent, String path) {
        for (Node node = parent.getFirstChild(); node != null; node = node.getNextSibling()) {
            if (!node.getNodeName().equals("name")) read(node, path);
            else if (parent.getNodeName().endsWith("Class")) fom.add(path += (path.isEmpty() ? "" : ".") + node.getTextContent());
            else fom.add(path + "#" + node.getTextContent());
        }
    }

    synchronized String find(String name) throws NameNotFound {
        if (!fom.contains(name)) throw new NameNotFound();
        return name;
    }

    synchronized String findMember(String type, String name) throws NameNotFound {
        if (fom.contains(type + "#" + name) || !type.contains(".")) return find(type + "#" + name);
        return findMember(type.substring(0, type.lastIndexOf('.')), name);
    }
}

final class Federate {
    private final Map<Object, Set<String>> published = new HashMap<>(), subscribed = new HashMap<>();
    private FederateAmbassador callbacks;
    private Federation joined;

    public void connect(FederateAmbassador ambassador, CallbackModel model) {
        callbacks = ambassador;
    }

    public void disconnect() {}

    public void createFederationExecution(String name, URL[] modules, String time) throws Exception {
        if (Federation.ALL.putIfAbsent(name, new Federation().load(modules)) != null) throw new FederationExecutionAlreadyExists();
    }

    public void destroyFederationExecution(String name) throws Exception {
        if (!Federation.ALL.get(name).federates.isEmpty()) throw new FederatesCurrentlyJoined();
        Federation.ALL.remove(name);
    }

    public Object joinFederationExecution(String name, String type, String federation) throws Exception {
        return joinFederationExecution(name, type, federation, new URL[0]);
    }

    public Object joinFederationExecution(String name, String type, String federation, URL[] modules) throws Exception {
        Federation found = Federation.ALL.get(federation);
        if (found == null) throw new FederationExecutionDoesNotExist();
        synchronized (found.load(modules)) {
            if (found.federates.putIfAbsent(name, this) != null) throw new FederateNameAlreadyInUse();
            joined = found;
        }
        return name;
    }

    public void resignFederationExecution(ResignAction action) throws Exception {
        if (joined == null) throw new FederateNotExecutionMember();
        synchronized (joined) {
            for (ObjectInstanceHandle object : List.copyOf(joined.objects.keySet())) {
                if (instance(object).owner() == this) deleteObjectInstance(object, null);
            }
            joined.federates.values().remove(this);
        }
        joined = null;
    }

    /** The label "fail" is how a test makes this RTI fail. */
    public void registerFederationSynchronizationPoint(String label, byte[] tag) {
        synchronized (joined) {
            if (label.equals("fail")) joined.federates.values().forEach(it -> it.callbacks.connectionLost("it failed"));
            joined.points.put(label, new HashSet<>(joined.federates.values()));
            joined.federates.values().forEach(it -> it.callbacks.announceSynchronizationPoint(label, tag));
        }
    }

    public void synchronizationPointAchieved(String label) {
        synchronized (joined) {
            if (joined.points.get(label).remove(this) && joined.points.get(label).isEmpty()) {
                joined.federates.values().forEach(it -> it.callbacks.federationSynchronized(label));
            }
        }
    }

    public void publishObjectClassAttributes(ObjectClassHandle type, AttributeHandleSet attributes) {
        published.put(type, attributes);
    }

    public void publishInteractionClass(InteractionClassHandle type) {
        published.put(type, Set.of());
    }

    public void subscribeObjectClassAttributes(ObjectClassHandle type, AttributeHandleSet attributes) {
        synchronized (joined) {
            subscribed.put(type, attributes);
            joined.objects.forEach((object, instance) -> {
                if (instance.type().equals(type)) callbacks.discoverObjectInstance(object, type, getObjectInstanceName(object));
            });
        }
    }

    public void subscribeInteractionClass(InteractionClassHandle type) {
        synchronized (joined) {
            subscribed.put(type, Set.of());
        }
    }

    public Object registerObjectInstance(ObjectClassHandle type) throws NotPublished {
        synchronized (joined) {
            ObjectInstanceHandle object = new ObjectInstanceHandle(++joined.registered);
            audience(type).forEach(it -> it.discoverObjectInstance(object, type, getObjectInstanceName(object)));
            joined.objects.put(object, new Federation.Instance(type, this));
            return object;
        }
    }

    public void updateAttributeValues(ObjectInstanceHandle object, AttributeHandleValueMap values, byte[] tag) throws Exception {
        synchronized (joined) {
            ObjectClassHandle type = instance(object).type();
            if (instance(object).owner() != this || !published.get(type).containsAll(values.keySet())) throw new NotPublished();
            audience(type).forEach(it -> it.reflectAttributeValues(object, values, tag));
        }
    }

    public void sendInteraction(InteractionClassHandle type, ParameterHandleValueMap values, byte[] tag) throws NotPublished {
        synchronized (joined) {
            audience(type).forEach(it -> it.receiveInteraction(type, values, tag));
        }
    }

    public void deleteObjectInstance(ObjectInstanceHandle object, byte[] tag) throws Exception {
        synchronized (joined) {
            audience(instance(object).type()).forEach(it -> it.removeObjectInstance(object, tag));
            joined.objects.remove(object);
        }
    }

    public void requestAttributeValueUpdate(ObjectInstanceHandle object, AttributeHandleSet wanted, byte[] tag) throws Exception {
        synchronized (joined) {
            instance(object).owner().callbacks.provideAttributeValueUpdate(object, wanted, tag);
        }
    }

    public Object getObjectClassHandle(String name) throws NameNotFound {
        return new ObjectClassHandle(joined.find(name));
    }

    public Object getInteractionClassHandle(String name) throws NameNotFound {
        return new InteractionClassHandle(joined.find(name));
    }

    public Object getAttributeHandle(ObjectClassHandle type, String name) throws NameNotFound {
        return joined.findMember(type.name(), name);
    }

    public Object getParameterHandle(InteractionClassHandle type, String name) throws NameNotFound {
        return joined.findMember(type.name(), name);
    }

    public String getObjectInstanceName(ObjectInstanceHandle object) {
        return "HLA" + object.number();
    }

    public Object getAttributeHandleSetFactory() {
        return new Maker(AttributeHandleSet::new);
    }

    public Object getAttributeHandleValueMapFactory() {
        return new Maker(AttributeHandleValueMap::new);
    }

    public Object getParameterHandleValueMapFactory() {
        return new Maker(ParameterHandleValueMap::new);
    }

    private Federation.Instance instance(ObjectInstanceHandle object) throws ObjectInstanceNotKnown {
        if (!joined.objects.containsKey(object)) throw new ObjectInstanceNotKnown();
        return joined.objects.get(object);
    }

    private List<FederateAmbassador> audience(Object type) throws NotPublished {
        if (!published.containsKey(type)) throw new NotPublished();
        return joined.federates.values().stream().filter(it -> it != this && it.subscribed.containsKey(type)).map(it -> it.callbacks).toList();
    }
}
