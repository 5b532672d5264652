-- The running total is never forced, so it holds every page until the end.
import Control.Monad (forM_)
import Data.IORef

page :: Int -> String
page n = concatMap (\line -> show (n * line) ++ "\n") [1 .. 400]

checksum :: String -> Int
checksum text = sum [fromEnum c * k `mod` 7 | k <- [1 .. 20], c <- text]

visit :: IORef Int -> Int -> IO ()
visit total n = do
  let text = page n
  modifyIORef total (+ length (lines text))
  checksum text `seq` return ()

main :: IO ()
main = do
  total <- newIORef 0
  forM_ [1 .. 300] (visit total)
  readIORef total >>= print
