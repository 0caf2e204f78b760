// Serves the HLA 4 Federate Protocol on loopback, for an RTI that has the Java API of HLA 1516-2010.
// It forwards the services that Sortie uses, and knows no FOM. It is one file, so that `java` can run its source:
//
//     java -cp RTI.jar Bridge.java 127.0.0.1 15164 FOLDER_FOR_FOM_MODULES
//
// It stops when its standard input closes.

import java.io.*;
import java.lang.reflect.*;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.security.SecureRandom;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Consumer;
import java.util.zip.ZipInputStream;

public final class Bridge {
    private Bridge() {}

    public static void main(String[] arguments) throws IOException {
        // Standard output is for our one line of report, and RTIs log there.
        PrintStream report = System.out;
        System.setOut(System.err);
        try {
            InetAddress host = InetAddress.getByName(arguments[0]);
            if (!host.isLoopbackAddress()) throw new IOException("it listens only on loopback");
            Object factory = Api.type("RtiFactoryFactory").getMethod("getRtiFactory").invoke(null);
            ServerSocket server = new ServerSocket(Integer.parseInt(arguments[1]), 0, host);
            spawn(() -> {
                while (!server.isClosed()) {
                    Socket socket = server.accept();
                    spawn(() -> Session.serve(socket, factory, Path.of(arguments[2])));
                }
            });
            report.println("bridge: " + server.getLocalPort());
            System.in.transferTo(OutputStream.nullOutputStream());
            Session.endAll();
        } catch (ClassNotFoundException missing) {
            report.println("bridge: the jars lack " + missing.getMessage() + ", so they are no HLA 1516-2010 RTI");
        } catch (Exception | LinkageError failure) {
            report.println("bridge: " + Api.cause(failure));
        }
        System.exit(0);
    }

    interface Job {
        void run() throws IOException, InterruptedException;
    }

    static void spawn(Job job) {
        new Thread(() -> {
            try {
                job.run();
            } catch (IOException | InterruptedException closed) {
                // A job ends with its socket.
            }
        }).start();
    }
}

/** One federate's session. It outlasts a connection, and keeps each frame until that is acknowledged. */
final class Session {
    private static final int NEW = 1, STATUS = 2, HEARTBEAT = 3, HEARTBEAT_RESPONSE = 4, TERMINATE = 5, TERMINATED = 6;
    private static final int RESUME = 10, RESUME_STATUS = 11, CALL = 20, RESPONSE = 21, CALLBACK = 22;
    private static final int HEADER_BYTES = 24, LONGEST_FRAME_BYTES = 64 << 20, MOST_KEPT_BYTES = 128 << 20;
    private static final int NO_NUMBER = Integer.MIN_VALUE, SILENCE_MS = 180_000, RESUME_WITHIN_MS = 20_000;
    private static final Map<Long, Session> ALL = new ConcurrentHashMap<>();

    private record Frame(int number, long session, int lastReceived, int type, byte[] payload) {
        static Frame read(DataInputStream in) throws IOException {
            int size = in.readInt();
            if (size < HEADER_BYTES || size > LONGEST_FRAME_BYTES) throw new IOException("not a frame");
            Frame frame = new Frame(in.readInt(), in.readLong(), in.readInt(), in.readInt(), new byte[size - HEADER_BYTES]);
            in.readFully(frame.payload);
            return frame;
        }

        /** The session's own frames are numbered too, but are neither acknowledged nor sent again. */
        boolean isHla() {
            return type >= CALL;
        }

        void write(OutputStream out) throws IOException {
            ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).putInt(HEADER_BYTES + payload.length);
            out.write(header.putInt(number).putLong(session).putInt(lastReceived).putInt(type).array());
            out.write(payload);
        }
    }

    private final long id = new SecureRandom().nextLong() >>> 1 | 1;
    /** Calls run in order, and apart from the reader, so that a slow one holds up no heartbeat. */
    private final ExecutorService calls = Executors.newSingleThreadExecutor();
    private final Deque<Frame> unacknowledged = new ArrayDeque<>(), unsent = new ArrayDeque<>();
    private final Ambassador ambassador;
    private Socket connection;
    private int nextNumber, lastReceived = NO_NUMBER;
    private long keptBytes;

    private Session(Object factory, Path folder) {
        ambassador = new Ambassador(factory, folder, callback -> send(CALLBACK, callback));
    }

    static void serve(Socket socket, Object factory, Path folder) throws IOException, InterruptedException {
        Session session = null;
        try (socket) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(SILENCE_MS);
            DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 1 << 16));
            Frame first = Frame.read(in);
            boolean isNew = first.type == NEW && Arrays.equals(first.payload, words(1));
            session = isNew ? new Session(factory, folder) : first.type == RESUME ? ALL.get(first.session) : null;
            if (session == null) {
                // For either request, status 1 is the refusal that fits.
                byte[] refusal = first.type == RESUME ? words(1, NO_NUMBER) : words(1);
                new Frame(NO_NUMBER, 0, NO_NUMBER, first.type + 1, refusal).write(socket.getOutputStream());
                return;
            }
            session.attach(socket, first);
            while (true) session.handle(Frame.read(in), socket);
        } finally {
            if (session != null) session.endUnlessResumed(socket);
        }
    }

    static void endAll() throws InterruptedException {
        List<Session> sessions = List.copyOf(ALL.values());
        sessions.forEach(Session::end);
        for (Session session : sessions) session.calls.awaitTermination(2, TimeUnit.SECONDS);
    }

    private synchronized void attach(Socket socket, Frame first) throws IOException {
        if (connection != null) connection.close();
        connection = socket;
        notifyAll();
        if (first.type == NEW) {
            ALL.put(id, this);
            new Frame(NO_NUMBER, id, lastReceived, STATUS, words(0)).write(socket.getOutputStream());
        } else {
            forgetThrough(first.lastReceived);
            while (!unacknowledged.isEmpty()) unsent.addFirst(unacknowledged.removeLast());
            new Frame(NO_NUMBER, id, lastReceived, RESUME_STATUS, words(0, lastReceived)).write(socket.getOutputStream());
        }
        Bridge.spawn(() -> {
            OutputStream out = new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
            while (true) {
                for (Frame frame : takeUnsent(socket)) frame.write(out);
                out.flush();
                // Waking for each frame costs more than writing it, so the next are left to gather.
                Thread.sleep(1);
            }
        });
    }

    private synchronized List<Frame> takeUnsent(Socket socket) throws IOException, InterruptedException {
        while (connection == socket && unsent.isEmpty()) wait();
        if (connection != socket) throw new EOFException();
        List<Frame> frames = List.copyOf(unsent);
        frames.stream().filter(Frame::isHla).forEach(unacknowledged::add);
        unsent.clear();
        return frames;
    }

    private synchronized void handle(Frame frame, Socket socket) throws IOException {
        if (connection != socket) throw new EOFException();
        if (calls.isShutdown()) return;
        if (frame.isHla()) lastReceived = frame.number;
        forgetThrough(frame.lastReceived);
        switch (frame.type) {
            case HEARTBEAT -> send(HEARTBEAT_RESPONSE, words(frame.number));
            case CALL -> calls.execute(() -> send(RESPONSE, Proto.join(words(frame.number), ambassador.call(frame.payload))));
            case TERMINATE -> {
                calls.execute(() -> send(TERMINATED, new byte[0]));
                end();
            }
            default -> {}
        }
    }

    private synchronized void send(int type, byte[] payload) {
        if (keptBytes > MOST_KEPT_BYTES) {
            connection = null;
            end();
            return;
        }
        unsent.add(new Frame(nextNumber, id, lastReceived, type, payload));
        nextNumber = nextNumber + 1 & Integer.MAX_VALUE;
        if (unsent.getLast().isHla()) keptBytes += HEADER_BYTES + payload.length;
        notifyAll();
    }

    private void forgetThrough(int number) {
        // The numbers wrap at 31 bits.
        while (number != NO_NUMBER && !unacknowledged.isEmpty() && number - unacknowledged.peek().number << 1 >= 0) {
            keptBytes -= HEADER_BYTES + unacknowledged.remove().payload.length;
        }
    }

    private void endUnlessResumed(Socket dropped) throws InterruptedException {
        Thread.sleep(RESUME_WITHIN_MS);
        synchronized (this) {
            if (connection != dropped) return;
            connection = null;
            end();
        }
    }

    private synchronized void end() {
        notifyAll();
        if (ALL.remove(id) == null) return;
        calls.execute(ambassador::abandon);
        calls.shutdown();
    }

    private static byte[] words(int... words) {
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * words.length);
        bytes.asIntBuffer().put(words);
        return bytes.array();
    }
}

/** Turns the protocol's calls into the RTI's, and the RTI's callbacks into the protocol's. */
final class Ambassador implements InvocationHandler {
    private static final byte[] NOTHING = {};

    private final Object factory;
    private final Path folder;
    private final Consumer<byte[]> callbacks;
    private final Handles names = new Handles(), objects = new Handles();
    private final List<File> moduleFiles = new ArrayList<>();
    private Object rti;

    Ambassador(Object factory, Path folder, Consumer<byte[]> callbacks) {
        this.factory = factory;
        this.folder = folder;
        this.callbacks = callbacks;
    }

    /** A response has the field number after its request's, and a refusal has the number 1. */
    byte[] call(byte[] request) {
        try {
            Proto envelope = new Proto(request);
            int service = envelope.firstNumber();
            return Proto.field(service + 1, serve(service, envelope.message(service)));
        } catch (Exception | LinkageError failure) {
            Throwable cause = Api.cause(failure);
            String name = cause instanceof Refusal refusal ? refusal.name : cause.getClass().getSimpleName();
            String details = cause.getMessage() != null ? cause.getMessage() : Objects.toString(cause.getCause(), "");
            return Proto.field(1, Proto.text(1, name), Proto.text(2, details));
        }
    }

    /** Resigns and disconnects for a federate that has gone. A refusal means that it did so itself. */
    void abandon() {
        call(Proto.field(19, new byte[] {1 << 3, 4}));
        call(Proto.field(5));
        moduleFiles.forEach(File::delete);
    }

    private byte[] serve(int service, Proto in) throws Exception {
        switch (service) {
            case 1, 3 -> connect(in.message(1).text(3));
            case 5 -> rti("disconnect()");
            case 9 -> rti("createFederationExecution(String,URL[],String)", in.text(1), modules(in.message(2)), in.text(3));
            case 12 -> rti("destroyFederationExecution(String)", in.text(1));
            case 17 -> {
                return joined(rti("joinFederationExecution(String,String,String)", in.text(1), in.text(2), in.text(3)));
            }
            case 18 -> {
                String join = "joinFederationExecution(String,String,String,URL[])";
                return joined(rti(join, in.text(1), in.text(2), in.text(3), modules(in.message(4))));
            }
            case 19 -> rti("resignFederationExecution(ResignAction)", Api.type("ResignAction").getEnumConstants()[in.number(1)]);
            case 20 -> rti("registerFederationSynchronizationPoint(String,byte[])", in.text(1), in.bytes(2));
            case 22 -> rti("synchronizationPointAchieved(String)", in.text(1));
            case 35 -> rti("publishObjectClassAttributes(ObjectClassHandle,AttributeHandleSet)", name(in), attributes(in));
            case 38 -> rti("publishInteractionClass(InteractionClassHandle)", name(in));
            case 43 -> rti("subscribeObjectClassAttributes(ObjectClassHandle,AttributeHandleSet)", name(in), attributes(in));
            case 49 -> rti("subscribeInteractionClass(InteractionClassHandle)", name(in));
            case 60 -> {
                return objects.field(1, rti("registerObjectInstance(ObjectClassHandle)", name(in)));
            }
            case 62 -> {
                String update = "updateAttributeValues(ObjectInstanceHandle,AttributeHandleValueMap,byte[])";
                rti(update, object(in), values("getAttributeHandleValueMapFactory()", in), in.bytes(3));
            }
            case 64 -> {
                String send = "sendInteraction(InteractionClassHandle,ParameterHandleValueMap,byte[])";
                rti(send, name(in), values("getParameterHandleValueMapFactory()", in), in.bytes(3));
            }
            case 68 -> {
                rti("deleteObjectInstance(ObjectInstanceHandle,byte[])", object(in), in.bytes(2));
                objects.forget(object(in));
            }
            case 71 -> {
                String request = "requestAttributeValueUpdate(ObjectInstanceHandle,AttributeHandleSet,byte[])";
                rti(request, object(in), attributes(in), in.bytes(3));
            }
            default -> {
                return lookUp(service, in);
            }
        }
        return NOTHING;
    }

    private byte[] lookUp(int service, Proto in) throws Exception {
        return switch (service) {
            case 126 -> names.field(1, rti("getObjectClassHandle(String)", in.text(1)));
            case 130 -> Proto.text(1, rti("getObjectInstanceName(ObjectInstanceHandle)", object(in)));
            case 131 -> names.field(1, rti("getAttributeHandle(ObjectClassHandle,String)", name(in), in.text(2)));
            case 135 -> names.field(1, rti("getInteractionClassHandle(String)", in.text(1)));
            case 137 -> names.field(1, rti("getParameterHandle(InteractionClassHandle,String)", name(in), in.text(2)));
            default -> throw new Refusal("RTIinternalError", "the bridge does not forward service " + service);
        };
    }

    /** Every overload of a callback begins with the same arguments. */
    @Override
    public Object invoke(Object proxy, Method method, Object[] with) throws ReflectiveOperationException {
        if (method.getDeclaringClass() == Object.class) return method.invoke(this, with);
        byte[] callback = switch (method.getName()) {
            case "connectionLost" -> Proto.field(1, Proto.text(1, with[0]));
            case "announceSynchronizationPoint" -> Proto.field(8, Proto.text(1, with[0]), tag(2, with[1]));
            case "federationSynchronized" -> Proto.field(9, Proto.text(1, with[0]));
            case "discoverObjectInstance" ->
                Proto.field(30, objects.field(1, with[0]), names.field(2, with[1]), Proto.text(3, with[2]));
            case "reflectAttributeValues" -> Proto.field(31, objects.field(1, with[0]), values(with[1]), tag(3, with[2]));
            case "receiveInteraction" -> Proto.field(33, names.field(1, with[0]), values(with[1]), tag(3, with[2]));
            case "removeObjectInstance" -> Proto.field(37, objects.field(1, with[0]), tag(2, with[1]));
            case "provideAttributeValueUpdate" -> {
                byte[][] wanted = ((Set<?>) with[1]).stream().map(it -> names.field(1, it)).toArray(byte[][]::new);
                yield Proto.field(41, objects.field(1, with[0]), Proto.field(2, wanted), tag(3, with[2]));
            }
            default -> null;
        };
        if (method.getName().equals("removeObjectInstance")) objects.forget(with[0]);
        if (callback != null) callbacks.accept(callback);
        return null;
    }

    private void connect(String settings) throws Exception {
        Class<?> type = Api.type("FederateAmbassador");
        Object federate = Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
        Object immediate = Api.constant("CallbackModel", "HLA_IMMEDIATE");
        if (rti == null) rti = Api.call(factory, "getRtiAmbassador()");
        if (settings.isEmpty()) rti("connect(FederateAmbassador,CallbackModel)", federate, immediate);
        else rti("connect(FederateAmbassador,CallbackModel,String)", federate, immediate, settings);
    }

    private Object rti(String signature, Object... arguments) throws Exception {
        if (rti == null) throw new Refusal("NotConnected", "connect first");
        return Api.call(rti, signature, arguments);
    }

    private byte[] joined(Object federate) {
        return Proto.field(1, names.field(1, federate));
    }

    private Object name(Proto in) throws Refusal {
        return names.get(in.message(1), "RTIinternalError");
    }

    private Object object(Proto in) throws Refusal {
        return objects.get(in.message(1), "ObjectInstanceNotKnown");
    }

    private Object attributes(Proto in) throws Exception {
        @SuppressWarnings("unchecked")
        Set<Object> set = (Set<Object>) Api.call(rti("getAttributeHandleSetFactory()"), "create()");
        for (Proto handle : in.message(2).messages(1)) set.add(names.get(handle, "AttributeNotDefined"));
        return set;
    }

    private Object values(String factoryGetter, Proto in) throws Exception {
        List<Proto> values = in.message(2).messages(1);
        @SuppressWarnings("unchecked")
        Map<Object, byte[]> map = (Map<Object, byte[]>) Api.call(rti(factoryGetter), "create(int)", values.size());
        for (Proto value : values) map.put(name(value), value.bytes(2));
        return map;
    }

    private byte[] values(Object map) {
        return Proto.field(2, ((Map<?, ?>) map).entrySet().stream()
            .map(value -> Proto.field(1, names.field(1, value.getKey()), tag(2, value.getValue())))
            .toArray(byte[][]::new));
    }

    /** Some RTIs give null for no bytes. */
    private static byte[] tag(int number, Object bytes) {
        return bytes == null ? NOTHING : Proto.field(number, (byte[]) bytes);
    }

    /** An RTI reads modules from URLs, so each is written to a file. A client's own URL is never opened. */
    private URL[] modules(Proto set) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Proto module : set.messages(1)) {
            String name = module.message(1).text(1);
            byte[] content = module.message(1).bytes(2);
            try (ZipInputStream zipped = new ZipInputStream(new ByteArrayInputStream(module.bytes(2)))) {
                if (zipped.getNextEntry() != null) content = zipped.readNBytes(64 << 20);
            }
            Path file = Files.createTempFile(folder, "", "-" + name.replaceAll("[^\\w.-]", "_"));
            moduleFiles.add(file.toFile());
            urls.add(Files.write(file, content).toUri().toURL());
        }
        return urls.toArray(URL[]::new);
    }
}

/** One of the standard's exceptions, raised by the bridge itself. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1;
    final String name;

    Refusal(String name, String details) {
        super(details);
        this.name = name;
    }
}

/** The RTI's handles, each under a number that stands for it on the wire. */
final class Handles {
    private final Map<Object, Long> numbers = new HashMap<>();
    private final Map<Long, Object> handles = new HashMap<>();
    private long issued;

    synchronized byte[] field(int field, Object handle) {
        Long number = numbers.computeIfAbsent(handle, it -> {
            handles.put(++issued, it);
            return issued;
        });
        return Proto.field(field, Proto.field(1, ByteBuffer.allocate(Long.BYTES).putLong(number).array()));
    }

    synchronized Object get(Proto handle, String refusal) throws Refusal {
        byte[] number = handle.bytes(1);
        Object known = number.length == Long.BYTES ? handles.get(ByteBuffer.wrap(number).getLong()) : null;
        if (known == null) throw new Refusal(refusal, "no such handle");
        return known;
    }

    synchronized void forget(Object handle) {
        handles.remove(numbers.remove(handle));
    }
}

/** The RTI's API by reflection, so that the bridge compiles without it. */
final class Api {
    /** By signature, since one class may stand for every kind of handle, and so fit several overloads. */
    private static final ClassValue<Map<String, Method>> METHODS = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
            Map<String, Method> methods = new HashMap<>();
            for (Method method : type.getMethods()) {
                StringJoiner signature = new StringJoiner(",", method.getName() + "(", ")");
                for (Class<?> parameter : method.getParameterTypes()) signature.add(parameter.getSimpleName());
                if (method.trySetAccessible()) methods.put(signature.toString(), method);
            }
            return methods;
        }
    };

    private Api() {}

    static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName("hla.rti1516e." + name);
    }

    static Object constant(String type, String name) throws ClassNotFoundException {
        return Arrays.stream(type(type).getEnumConstants()).filter(it -> it.toString().equals(name)).findAny().orElseThrow();
    }

    static Object call(Object target, String signature, Object... arguments) throws ReflectiveOperationException {
        Method method = METHODS.get(target.getClass()).get(signature);
        if (method == null) throw new NoSuchMethodException(signature);
        return method.invoke(target, arguments);
    }

    static Throwable cause(Throwable failure) {
        return failure instanceof InvocationTargetException ? failure.getCause() : failure;
    }
}

/** As much of Protocol Buffers as these messages need: whole numbers, and fields that have a length. */
final class Proto {
    private record Entry(int number, long value, byte[] bytes) {}

    private final List<Entry> entries = new ArrayList<>();

    Proto(byte[] message) {
        for (ByteBuffer in = ByteBuffer.wrap(message); in.hasRemaining(); ) {
            long key = varint(in), value = varint(in), length = (key & 7) == 0 ? 0 : value;
            if ((key & 5) != 0 || length < 0 || length > in.remaining()) throw new IllegalArgumentException("a malformed call");
            entries.add(new Entry((int) (key >> 3), value, new byte[(int) length]));
            in.get(entries.get(entries.size() - 1).bytes);
        }
    }

    int firstNumber() {
        return entries.get(0).number;
    }

    private Entry entry(int number) {
        for (Entry entry : entries) if (entry.number == number) return entry;
        return new Entry(number, 0, new byte[0]);
    }

    int number(int number) {
        return (int) entry(number).value;
    }

    byte[] bytes(int number) {
        return entry(number).bytes;
    }

    String text(int number) {
        return new String(bytes(number), StandardCharsets.UTF_8);
    }

    Proto message(int number) {
        return new Proto(bytes(number));
    }

    List<Proto> messages(int number) {
        return entries.stream().filter(entry -> entry.number == number).map(entry -> new Proto(entry.bytes)).toList();
    }

    static byte[] text(int number, Object text) {
        return field(number, String.valueOf(text).getBytes(StandardCharsets.UTF_8));
    }

    static byte[] field(int number, byte[]... parts) {
        byte[] content = join(parts);
        return join(varint(number << 3 | 2), varint(content.length), content);
    }

    static byte[] join(byte[]... parts) {
        int length = 0;
        for (byte[] part : parts) length += part.length;
        ByteBuffer joined = ByteBuffer.allocate(length);
        for (byte[] part : parts) joined.put(part);
        return joined.array();
    }

    private static byte[] varint(int value) {
        return value < 0x80 ? new byte[] {(byte) value} : join(new byte[] {(byte) (value | 0x80)}, varint(value >>> 7));
    }

    private static long varint(ByteBuffer in) {
        long value = 0;
        for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
            next = in.get() & 0xFF;
            value |= (long) (next & 0x7F) << shift;
        }
        return value;
    }
}
